COPY (
    SELECT
        max(md5(terms)),
        max(sha256(terms))
    FROM searches()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
