-- Round to whole numbers and to decimal places.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:datetime, carrier:chararray);
worked = FOREACH sales GENERATE
    FLOOR(price) AS down,
    CEIL(price) AS up,
    ROUND(price) AS whole,
    ROUND_TO(price, -1, 4) AS tens,
    ROUND_TO(price / 7.0, 2, 4) AS cents;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    SUM(worked.down), SUM(worked.up), SUM(worked.whole), SUM(worked.tens), SUM(worked.cents);
STORE result INTO '$out/result';
