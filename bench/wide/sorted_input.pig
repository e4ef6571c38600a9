-- Group and sort by a key that the file is already in the order of.
-- sorted by: 0:number
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
totals = FOREACH (GROUP sales BY order_id) GENERATE group, COUNT(sales), SUM(sales.quantity);
result = ORDER totals BY group;
STORE result INTO '$out/result';
