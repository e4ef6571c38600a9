COPY (
    SELECT supplier, count(*), sum(price) FROM sales() GROUP BY supplier
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
