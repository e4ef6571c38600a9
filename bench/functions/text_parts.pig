-- Measuring, cutting and joining.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
worked = FOREACH searches GENERATE
    SIZE(terms) AS length,
    SUBSTRING(moment, 11, 13) AS hour,
    TRIM(terms) AS trimmed,
    CONCAT(searcher, '/', terms) AS joined,
    SIZE(STRSPLIT(terms, ' ')) AS words,
    REPLACE(terms, ' ', '+') AS replaced;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    SUM(worked.length),
    MAX(worked.hour),
    MIN(worked.trimmed),
    MAX(worked.joined),
    SUM(worked.words),
    MAX(worked.replaced);
STORE result INTO '$out/result';
