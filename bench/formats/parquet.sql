COPY (
    SELECT carrier, sum(quantity), sum(price), count(*) FROM '$data/sales.parquet' GROUP BY carrier
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
