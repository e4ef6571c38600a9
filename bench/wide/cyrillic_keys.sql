COPY (
    SELECT upper(terms), count(*) FROM searches(file := '$data/searches_cyrillic.tsv') GROUP BY 1
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
