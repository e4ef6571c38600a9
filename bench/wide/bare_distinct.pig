-- Drop repeated rows that have no schema.
rows = LOAD '$data/searches.tsv';
result = DISTINCT rows;
STORE result INTO '$out/result';
