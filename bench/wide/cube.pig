-- Total by every subset of three dimensions.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
totals = CUBE sales BY CUBE(carrier, status, returned);
result = FOREACH totals GENERATE FLATTEN(group), SUM(cube.price);
STORE result INTO '$out/result';
