COPY (
    FROM sales() ORDER BY price DESC
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
