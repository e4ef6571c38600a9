-- Sums, extremes and a variance in each group.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
grouped = GROUP sales BY carrier;
result = FOREACH grouped GENERATE group, SIZE(sales), SUM(sales.quantity), MAX(sales.price),
    datafu.pig.stats.VAR(sales.price);
STORE result INTO '$out/result';
