# frozen_string_literal: true

# For each country, browser and page: the mean length of a visit, and the clicks.
default :out, 'report'
visits = load 'visits.tsv', schema: [%i[visitor chararray], %i[country chararray], %i[browser chararray],
                                     %i[page chararray], %i[seconds int], %i[clicks int]]

%i[country browser page].each do |key|
  report = visits.group(key).foreach do
    [group.as(key), self[visits].seconds.avg.as(:mean_seconds), self[visits].clicks.sum.as(:clicks)]
  end
  store report, "$out/#{key}"
end
