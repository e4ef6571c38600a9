-- A correlation in each group.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
grouped = GROUP sales BY carrier;
related = FOREACH grouped GENERATE group, FLATTEN(COR(sales.quantity, sales.price));
result = FOREACH related GENERATE $0, $3;
STORE result INTO '$out/result';
