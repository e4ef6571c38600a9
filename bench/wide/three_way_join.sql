COPY (
    SELECT region, sum(price) FROM sales() JOIN orders() USING (order_id)
    JOIN users() ON id = user_id GROUP BY region
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
