COPY (
    FROM searches() ORDER BY terms
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
