COPY (
    SELECT sum(len(list_distinct(every)) - coalesce(len(list_distinct(cheap)), 0)),
        sum(len(fields))
    FROM (
        SELECT list(quantity) AS every, list(quantity) FILTER (price < 20000) AS cheap,
            flatten(list([product, quantity])) AS fields
        FROM sales() GROUP BY supplier)
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
