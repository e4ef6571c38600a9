COPY (
    FROM searches() WHERE position < 5
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
