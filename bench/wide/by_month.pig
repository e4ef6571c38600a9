-- Group by parts of a datetime.
searches = LOAD '$data/searches.tsv' AS (searcher, moment:datetime, terms, position:int);
parts = FOREACH searches GENERATE GetMonth(moment) AS month, GetHour(moment) AS hour, position;
result = FOREACH (GROUP parts BY (month, hour)) GENERATE FLATTEN(group), SUM(parts.position);
STORE result INTO '$out/result';
