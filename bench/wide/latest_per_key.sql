COPY (
    SELECT product, unnest(max((shipped, price))) FROM sales() GROUP BY product
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
