COPY (
    SELECT upper(searcher), moment[1:10], replace(terms, ' ', '+'), searcher || '@' || terms,
        length(terms)
    FROM searches()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
