-- A group-by on what a Java function makes of a string.
REGISTER '$jar';
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
words = FOREACH searches GENERATE FirstWord(terms) AS word;
result = FOREACH (GROUP words BY word) GENERATE group, COUNT_STAR(words);
STORE result INTO '$out/result';
