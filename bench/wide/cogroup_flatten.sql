COPY (
    SELECT user_id, net FROM orders()
    LEFT JOIN (SELECT order_id, sum(price) AS net FROM sales() GROUP BY order_id) USING (order_id)
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
