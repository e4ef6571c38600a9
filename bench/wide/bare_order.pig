-- Sort rows that have no schema.
-- sorted by: 2:text
rows = LOAD '$data/searches.tsv';
result = ORDER rows BY $2;
STORE result INTO '$out/result';
