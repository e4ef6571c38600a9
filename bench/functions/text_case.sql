COPY (
    SELECT
        max(upper(terms)),
        min(lower(searcher)),
        max(upper(clicked)),
        sum((lower(searcher) = lower(terms))::INT)::BIGINT
    FROM searches()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
