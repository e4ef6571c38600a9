SET preserve_insertion_order = true;
COPY (
    SELECT row_number() OVER (), product, price FROM sales()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
