COPY (
    SELECT carrier, count(*), sum(quantity), max(price), var_pop(price) FROM sales() GROUP BY carrier
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
