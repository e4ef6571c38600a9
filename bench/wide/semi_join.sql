COPY (
    SELECT searcher, terms FROM searches()
    WHERE searcher IN (SELECT name FROM users() WHERE segment = 'retail')
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
