COPY (
    SELECT id, coalesce(sold, 0), spent, city
    FROM (SELECT product AS id, count(*) AS sold FROM sales() GROUP BY 1)
    FULL JOIN (SELECT user_id AS id, sum(total) AS spent FROM orders() GROUP BY 1) USING (id)
    FULL JOIN (SELECT id, max(city) AS city FROM users() GROUP BY 1) USING (id)
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
