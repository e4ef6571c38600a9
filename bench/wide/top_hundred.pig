-- The first rows of an order.
-- sorted by: 2:text:desc
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
sorted = ORDER searches BY terms DESC, moment, searcher;
result = LIMIT sorted 100;
STORE result INTO '$out/result';
