COPY (
    SELECT supplier, sum(price::DECIMAL(9, 2) * (1 - discount::DECIMAL(3, 2))) FROM sales()
    GROUP BY supplier
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
