-- Group by long keys with a common start and heavy skew.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
result = FOREACH (GROUP searches BY clicked) GENERATE group, COUNT(searches);
STORE result INTO '$out/result';
