-- Thousands of small files.
sales = LOAD '$data/sales_small' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
result = FOREACH (GROUP sales BY supplier) GENERATE group, COUNT(sales), MAX(sales.price);
STORE result INTO '$out/result';
