COPY (
    SELECT
        sum(epoch_ms(strptime(moment, '%Y-%m-%d %H:%M:%S')) // 1000),
        sum(epoch_ms(moment::TIMESTAMP) // 1000)
    FROM searches()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
