COPY (
    SELECT
        max(printf('%s-%08d', carrier, product)),
        max(printf('%10.2f for %d', price, quantity))
    FROM sales()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
