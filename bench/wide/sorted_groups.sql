COPY (
    SELECT carrier, price FROM sales() ORDER BY carrier, price
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
