COPY (
    SELECT carrier, status, returned, sum(price) FROM sales()
    GROUP BY CUBE (carrier, status, returned)
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
