COPY (
    SELECT supplier, count(*), max(price) FROM sales(file := '$data/sales_small/*') GROUP BY 1
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
