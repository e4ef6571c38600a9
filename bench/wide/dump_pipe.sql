COPY (
    SELECT concat('(', order_id, ',', quantity, ',', shipped, ',', carrier, ')')
    FROM sales() WHERE quantity > 20
) TO '/dev/stdout' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
