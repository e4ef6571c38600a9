-- Sort many narrow rows by a number.
-- sorted by: 4:number:desc
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
result = ORDER sales BY price DESC;
STORE result INTO '$out/result';
