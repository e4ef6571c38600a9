COPY (
    SELECT
        sum(strpos(terms, ' ') - 1)::BIGINT,
        sum(strpos(clicked, '.example') - 1)::BIGINT,
        sum(starts_with(terms, 'a')::INT)::BIGINT,
        sum(ends_with(searcher, 'ab')::INT)::BIGINT,
        sum(contains(terms, 'abc')::INT)::BIGINT
    FROM searches()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
