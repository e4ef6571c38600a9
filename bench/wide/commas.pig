-- A comma-separated file without types.
sales = LOAD '$data/sales_commas.txt' USING PigStorage(',') AS (order_id, product, supplier,
    quantity, price, discount, tax, returned, status, shipped, carrier);
big = FILTER sales BY quantity > 10;
result = FOREACH (GROUP big BY (carrier, shipped)) GENERATE FLATTEN(group), SUM(big.price);
STORE result INTO '$out/result';
