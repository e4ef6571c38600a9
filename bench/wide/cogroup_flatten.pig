-- COGROUP with one bag flattened and the other summed.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
orders = LOAD '$data/orders.tsv' AS (order_id:long, user_id:int, placed:chararray,
    priority:chararray, total:double);
both = COGROUP sales BY order_id, orders BY order_id;
result = FOREACH both GENERATE FLATTEN(orders.user_id), SUM(sales.price);
STORE result INTO '$out/result';
