-- Rank many rows by a number.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
narrow = FOREACH sales GENERATE product, price;
result = RANK narrow BY price;
STORE result INTO '$out/result';
