COPY (
    SELECT carrier, sum(quantity), sum(price), count(*)
    FROM read_csv('$data/sales.csv', auto_detect = false, header = true, delim = ',',
        new_line = '\n', quote = '"', escape = '"', buffer_size = 4194304, max_line_size = 65536,
        columns = {
        order_id: 'BIGINT', product: 'INT', supplier: 'INT', quantity: 'INT', price: 'DOUBLE',
        discount: 'DOUBLE', tax: 'DOUBLE', returned: 'TEXT', status: 'TEXT', shipped: 'TEXT',
        carrier: 'TEXT'})
    GROUP BY carrier
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
