COPY (
    SELECT order_id, product, price, status, carrier FROM '$data/sales.parquet' WHERE quantity > 25
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
