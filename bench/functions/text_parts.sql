COPY (
    SELECT
        sum(length(terms))::BIGINT,
        max(substring(moment, 12, 2)),
        min(trim(terms)),
        max(searcher || '/' || terms),
        sum(len(string_split(terms, ' ')))::BIGINT,
        max(replace(terms, ' ', '+'))
    FROM searches()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
