COPY (
    SELECT
        sum(epoch_ms(moment + INTERVAL '1 month 2 days') // 1000),
        sum(epoch_ms(moment - INTERVAL '90 minutes') // 1000),
        sum(date_sub('day', TIMESTAMP '2001-05-06 07:08:09', moment)),
        sum(date_sub('month', TIMESTAMP '2001-05-06 07:08:09', moment))
    FROM (SELECT moment::TIMESTAMP AS moment FROM searches())
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
