COPY (
    WITH s AS MATERIALIZED (SELECT order_id, price FROM sales())
    FROM s WHERE price > 3 * (SELECT avg(price) FROM s)
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
