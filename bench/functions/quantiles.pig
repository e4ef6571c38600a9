-- Exact quantiles in each group.
DEFINE Quantiles datafu.pig.stats.StreamingQuantile('0.25', '0.5', '0.75');
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
grouped = GROUP sales BY carrier;
result = FOREACH grouped GENERATE group, FLATTEN(Quantiles(sales.price));
STORE result INTO '$out/result';
