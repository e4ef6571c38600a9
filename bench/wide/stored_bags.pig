-- Build a bag for each of millions of keys, and store it.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
narrow = FOREACH sales GENERATE product, quantity;
result = FOREACH (GROUP narrow BY product) {
    sorted = ORDER narrow BY quantity;
    GENERATE group, sorted.quantity;
};
STORE result INTO '$out/result';
