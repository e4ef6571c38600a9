COPY (
    SELECT clicked, count(*) FROM searches() GROUP BY clicked
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
