COPY (
    SELECT order_id, count(*), sum(quantity) FROM sales() GROUP BY 1 ORDER BY 1
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
