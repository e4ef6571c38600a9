COPY (
    SELECT sum(list_sum(best)) FROM (SELECT max(price, 3) AS best FROM sales() GROUP BY supplier)
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
