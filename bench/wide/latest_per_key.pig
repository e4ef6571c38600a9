-- The latest row for each of millions of keys.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
narrow = FOREACH sales GENERATE product, shipped, price;
result = FOREACH (GROUP narrow BY product) {
    sorted = ORDER narrow BY shipped DESC, price DESC;
    latest = LIMIT sorted 1;
    GENERATE FLATTEN(latest);
};
STORE result INTO '$out/result';
