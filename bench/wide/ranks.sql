COPY (
    SELECT rank() OVER (ORDER BY price), product, price FROM sales()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
