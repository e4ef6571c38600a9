-- Join three large tables and total by a field of the last.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
orders = LOAD '$data/orders.tsv' AS (order_id:long, user_id:int, placed:chararray,
    priority:chararray, total:double);
users = LOAD '$data/users.tsv' AS (name:chararray, id:int, phone:chararray, city:chararray,
    region:chararray, segment:chararray, age:int, balance:double);
bought = JOIN sales BY order_id, orders BY order_id;
joined = JOIN bought BY user_id, users BY id;
result = FOREACH (GROUP joined BY region) GENERATE group, SUM(joined.price);
STORE result INTO '$out/result';
