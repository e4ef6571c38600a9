-- Filter pushdown would write each step out again in the next.
SET disabled_optimizers = 'filter_pushdown';
SET max_expression_depth = 5000;
SET VARIABLE chain = 'SELECT carrier, sum(code) FROM '
    || repeat('(FROM (SELECT carrier, quantity, (code * 3 + quantity) % 1000003 AS code FROM ', 250)
    || '(SELECT carrier, quantity, product AS code FROM sales())'
    || repeat(') WHERE code != 5)', 250) || ' GROUP BY carrier';
COPY (
    FROM query(getvariable('chain'))
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
