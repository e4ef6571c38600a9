COPY (
    SELECT sum(place), sum(moving), sum(before) FROM (
        SELECT rank() OVER w AS place, sum(quantity) OVER (w ROWS 20 PRECEDING) AS moving,
            lag(quantity) OVER w AS before
        FROM sales() WINDOW w AS (PARTITION BY supplier ORDER BY quantity))
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
