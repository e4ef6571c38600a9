-- Several string functions on every row.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
result = FOREACH searches GENERATE UPPER(searcher), SUBSTRING(moment, 0, 10),
    REPLACE(terms, ' ', '+'), CONCAT(searcher, '@', terms), SIZE(terms);
STORE result INTO '$out/result';
