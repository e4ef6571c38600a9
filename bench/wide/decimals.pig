-- Exact arithmetic and sums.
sales = LOAD '$data/sales.tsv' AS (order_id, product, supplier:int, quantity, price:bigdecimal,
    discount:bigdecimal);
net = FOREACH sales GENERATE supplier, price * (1 - discount) AS amount;
result = FOREACH (GROUP net BY supplier) GENERATE group, SUM(net.amount);
STORE result INTO '$out/result';
