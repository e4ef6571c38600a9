COPY (
    SELECT
        max(strftime(moment, '%Y-%m-%d')),
        max(strftime(moment, '%d/%b/%Y:%H:%M:%S')),
        max(strftime(moment, '%A, %B %-d, %Y %-I:%M %p'))
    FROM (SELECT moment::TIMESTAMP AS moment FROM searches())
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
