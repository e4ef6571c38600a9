COPY (
    SELECT supplier, carrier, list_sum(max(price, 3)), count(DISTINCT shipped), count(*)
    FROM sales() GROUP BY ALL
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
