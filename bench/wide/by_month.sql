COPY (
    SELECT month(moment::TIMESTAMP), hour(moment::TIMESTAMP), sum(position) FROM searches()
    GROUP BY ALL
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
