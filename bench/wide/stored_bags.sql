COPY (
    SELECT product, '{(' || array_to_string(list_sort(list(quantity)), '),(') || ')}'
    FROM sales() GROUP BY product
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
