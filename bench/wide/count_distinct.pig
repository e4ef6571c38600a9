-- Count the distinct values of a whole table.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
result = FOREACH (GROUP searches ALL) {
    people = DISTINCT searches.searcher;
    GENERATE COUNT(people);
};
STORE result INTO '$out/result';
