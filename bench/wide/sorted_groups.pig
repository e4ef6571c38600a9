-- Sort inside a few very large groups.
-- sorted by: 0:text 1:number
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
narrow = FOREACH sales GENERATE carrier, price;
result = FOREACH (GROUP narrow BY carrier) {
    sorted = ORDER narrow BY price;
    GENERATE FLATTEN(sorted);
};
STORE result INTO '$out/result';
