COPY (
    SELECT name, sum(price) FROM sales() JOIN users() ON id = if(quantity % 2 = 0, 7, product)
    GROUP BY name
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
