-- A bag and an aggregate in JavaScript: for each part of a path, the longest visit less the shortest.
visits = LOAD 'visits.tsv' AS (visitor:chararray, country:chararray, browser:chararray,
                               page:chararray, seconds:int, clicks:int);
named = FOREACH visits GENERATE FLATTEN(parts(page)) AS part, seconds;
report = FOREACH (GROUP named BY part) GENERATE group, Spread(named.seconds);
DUMP report;

#JS
function parts(path) {
  return path.split('/').filter(Boolean);
}
parts.outputSchema = 'parts:{(part:chararray)}';

class Spread {
  static outputSchema = 'seconds:int';
  low = Infinity;
  high = -Infinity;

  add(seconds) { this.low = Math.min(this.low, seconds); this.high = Math.max(this.high, seconds); }
  merge(other) { this.add(other.low); this.add(other.high); }
  result() { return this.high - this.low; }
}
#ENDJS
