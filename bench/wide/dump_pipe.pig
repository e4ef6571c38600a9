-- DUMP into a pipe.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
result = FOREACH (FILTER sales BY quantity > 20) GENERATE order_id, quantity, shipped, carrier;
DUMP result;
