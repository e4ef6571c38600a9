-- Datetimes from two tables.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
orders = LOAD '$data/orders.tsv' AS (order_id:long, user_id:int, placed:chararray,
    priority:chararray, total:double);
joined = JOIN sales BY order_id, orders BY order_id;
waits = FOREACH joined GENERATE priority, GetYear(ToDate(placed)) AS year,
    DaysBetween(ToDate(shipped, 'yyyy-MM-dd'), ToDate(placed)) AS days;
result = FOREACH (GROUP waits BY (priority, year)) GENERATE FLATTEN(group), AVG(waits.days);
STORE result INTO '$out/result';
