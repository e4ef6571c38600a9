-- Upper and lower case.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
worked = FOREACH searches GENERATE
    UPPER(terms) AS raised,
    LOWER(searcher) AS lowered,
    UPPER(clicked) AS site,
    (EqualsIgnoreCase(searcher, terms) ? 1 : 0) AS same;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    MAX(worked.raised),
    MIN(worked.lowered),
    MAX(worked.site),
    SUM(worked.same);
STORE result INTO '$out/result';
