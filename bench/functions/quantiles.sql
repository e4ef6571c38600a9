COPY (
    SELECT carrier, q[1], q[2], q[3] FROM (
        SELECT carrier, quantile_disc(price, [0.25, 0.5, 0.75]) AS q FROM sales() GROUP BY carrier)
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
