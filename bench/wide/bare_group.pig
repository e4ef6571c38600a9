-- Aggregate untyped fields of rows that have no schema.
rows = LOAD '$data/sales.tsv';
result = FOREACH (GROUP rows BY $2) GENERATE group, COUNT(rows), SUM(rows.$4);
STORE result INTO '$out/result';
