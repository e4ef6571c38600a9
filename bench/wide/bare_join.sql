COPY (
    SELECT product, user_id FROM sales() JOIN orders() USING (order_id)
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
