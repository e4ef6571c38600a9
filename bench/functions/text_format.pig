-- SPRINTF of text, whole numbers and reals.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:datetime, carrier:chararray);
worked = FOREACH sales GENERATE
    SPRINTF('%s-%08d', carrier, product) AS label,
    SPRINTF('%10.2f for %d', price, quantity) AS amount;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    MAX(worked.label),
    MAX(worked.amount);
STORE result INTO '$out/result';
