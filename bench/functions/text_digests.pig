-- MD5 and SHA-256.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
worked = FOREACH searches GENERATE
    datafu.pig.hash.MD5(terms) AS md5,
    datafu.pig.hash.SHA(terms) AS sha;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    MAX(worked.md5),
    MAX(worked.sha);
STORE result INTO '$out/result';
