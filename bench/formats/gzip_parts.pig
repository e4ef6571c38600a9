-- A group-by over a folder of gzip files.
sales = LOAD '$data/sales_gzip' AS (order_id, product, supplier, quantity:int, price:double,
    discount, tax, returned, status, shipped, carrier:chararray);
grouped = GROUP sales BY carrier;
result = FOREACH grouped GENERATE group, SUM(sales.quantity), SUM(sales.price), COUNT_STAR(sales);
STORE result INTO '$out/result';
