-- The three highest values in each group.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
grouped = GROUP sales BY supplier;
best = FOREACH grouped GENERATE FLATTEN(TOP(3, 0, sales.price)) AS price;
everything = GROUP best ALL;
result = FOREACH everything GENERATE SUM(best.price);
STORE result INTO '$out/result';
