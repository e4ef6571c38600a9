-- Classify rows with CASE and IN.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
classed = FOREACH sales GENERATE
    (CASE WHEN quantity < 10 THEN 'few' WHEN quantity < 40 THEN 'some' ELSE 'many' END) AS size,
    (carrier IN ('air', 'sea', 'van') ? price : 0.0) AS amount;
result = FOREACH (GROUP classed BY size) GENERATE group, SUM(classed.amount);
STORE result INTO '$out/result';
