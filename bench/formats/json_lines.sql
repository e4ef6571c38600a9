COPY (
    SELECT carrier, sum(quantity), sum(price), count(*)
    FROM read_json('$data/sales.json', format = 'newline_delimited',
        columns = {carrier: 'TEXT', quantity: 'INT', price: 'DOUBLE'})
    GROUP BY carrier
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
