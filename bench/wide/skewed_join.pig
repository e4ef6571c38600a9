-- A join and a grouping in which half of the rows have one key.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
users = LOAD '$data/users.tsv' AS (name:chararray, id:int, phone:chararray, city:chararray,
    region:chararray, segment:chararray, age:int, balance:double);
keyed = FOREACH sales GENERATE (quantity % 2 == 0 ? 7 : product) AS buyer, price;
joined = JOIN keyed BY buyer, users BY id USING 'skewed';
result = FOREACH (GROUP joined BY name) GENERATE group, SUM(joined.price);
STORE result INTO '$out/result';
