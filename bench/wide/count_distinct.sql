COPY (
    SELECT count(DISTINCT searcher) FROM searches()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
