-- Filter rows that have no schema, by position.
rows = LOAD '$data/searches.tsv';
result = FILTER rows BY $3 < 5;
STORE result INTO '$out/result';
