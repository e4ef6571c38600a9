-- The keys and the distinct values of a map made for each row.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
made = FOREACH sales GENERATE TOMAP('r', returned, 's', status, 'c', carrier) AS m;
sizes = FOREACH made GENERATE SIZE(KEYSET(m)) AS keys, SIZE(VALUESET(m)) AS kinds;
everything = GROUP sizes ALL;
result = FOREACH everything GENERATE SUM(sizes.keys), SUM(sizes.kinds);
STORE result INTO '$out/result';
