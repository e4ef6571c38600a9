-- Compare each row with a scalar from the same table.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
mean = FOREACH (GROUP sales ALL) GENERATE AVG(sales.price) AS price;
high = FILTER sales BY price > 3 * mean.price;
result = FOREACH high GENERATE order_id, price;
STORE result INTO '$out/result';
