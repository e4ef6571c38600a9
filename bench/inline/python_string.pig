-- A Python function from text to text, on every row.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
result = FOREACH searches GENERATE first_word(terms);
STORE result INTO '$out/result';

def first_word(terms: str) -> str:
    return terms.partition(" ")[0].title()
