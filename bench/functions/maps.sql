COPY (
    SELECT sum(len(map_keys(m))), sum(len(list_distinct(map_values(m))))
    FROM (SELECT MAP {'r': returned, 's': status, 'c': carrier} AS m FROM sales())
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
