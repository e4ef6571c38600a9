COPY (
    SELECT priority, year(placed), avg(shipped - placed) FROM sales() JOIN orders() USING (order_id)
    GROUP BY ALL
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
