-- A bag and an aggregate in Ruby: for each part of a path, the longest visit less the shortest.
visits = LOAD 'visits.tsv' AS (visitor:chararray, country:chararray, browser:chararray,
                               page:chararray, seconds:int, clicks:int);
named = FOREACH visits GENERATE FLATTEN(parts(page)) AS part, seconds;
report = FOREACH (GROUP named BY part) GENERATE group, Spread(named.seconds);
DUMP report;

#RUBY
outputSchema 'parts:{(part:chararray)}'
def parts(path) = path.split('/').reject(&:empty?)

class Spread
  attr_reader :ends

  def add(seconds) = @ends = [*@ends, seconds].minmax
  def merge(other) = other.ends.each { |seconds| add(seconds) }

  outputSchema 'seconds:int'
  def result = @ends.last - @ends.first
end
#ENDRUBY
