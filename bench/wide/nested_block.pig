-- A nested block that needs its bags: the three dearest of each group beside a count of all.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
result = FOREACH (GROUP sales BY (supplier, carrier)) {
    sorted = ORDER sales BY price DESC;
    dearest = LIMIT sorted 3;
    days = DISTINCT sales.shipped;
    GENERATE FLATTEN(group), SUM(dearest.price), COUNT(days), COUNT(sales);
};
STORE result INTO '$out/result';
