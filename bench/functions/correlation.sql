COPY (
    SELECT carrier, corr(quantity, price) FROM sales() GROUP BY carrier
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
