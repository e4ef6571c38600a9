-- COGROUP of three inputs.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
orders = LOAD '$data/orders.tsv' AS (order_id:long, user_id:int, placed:chararray,
    priority:chararray, total:double);
users = LOAD '$data/users.tsv' AS (name:chararray, id:int, phone:chararray, city:chararray,
    region:chararray, segment:chararray, age:int, balance:double);
grouped = COGROUP sales BY product, orders BY user_id, users BY id;
result = FOREACH grouped GENERATE group, COUNT(sales), SUM(orders.total), MAX(users.city);
STORE result INTO '$out/result';
