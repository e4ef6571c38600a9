COPY (
    SELECT CASE WHEN quantity < 10 THEN 'few' WHEN quantity < 40 THEN 'some' ELSE 'many' END,
        sum(if(carrier IN ('air', 'sea', 'van'), price, 0))
    FROM sales() GROUP BY ALL
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
