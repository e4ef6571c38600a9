-- Long keys that are not ASCII, with their case changed.
searches = LOAD '$data/searches_cyrillic.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
result = FOREACH (GROUP searches BY UPPER(terms)) GENERATE group, COUNT(searches);
STORE result INTO '$out/result';
