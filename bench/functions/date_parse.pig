-- Read datetimes by a pattern and as ISO text.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
worked = FOREACH searches GENERATE
    ToUnixTime(ToDate(moment, 'yyyy-MM-dd HH:mm:ss')) AS by_pattern,
    ToUnixTime(ToDate(moment)) AS as_iso;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    SUM(worked.by_pattern), SUM(worked.as_iso);
STORE result INTO '$out/result';
