COPY (
    SELECT carrier, sum(quantity), sum(price), count(*)
    FROM tsv('$data/sales_gzip/*.gz', {
        order_id: 'BIGINT', product: 'INT', supplier: 'INT', quantity: 'INT', price: 'DOUBLE',
        discount: 'DOUBLE', tax: 'DOUBLE', returned: 'TEXT', status: 'TEXT', shipped: 'TEXT',
        carrier: 'TEXT'})
    GROUP BY carrier
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
