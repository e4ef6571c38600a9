COPY (
    SELECT
        sum(regexp_full_match(terms, '[a-m]\w* .*[aeiou]')::INT)::BIGINT,
        max(regexp_extract(clicked, 'www\.([a-z]+)\.', 1)),
        max(regexp_replace(terms, '[aeiou]+', '_', 'g')),
        sum(len(regexp_split_to_array(moment, '[-: ]')))::BIGINT
    FROM searches()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
