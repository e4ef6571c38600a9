COPY (
    FROM searches() ORDER BY terms DESC, moment, searcher LIMIT 100
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
