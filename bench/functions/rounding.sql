COPY (
    SELECT
        sum(floor(price)),
        sum(ceil(price)),
        sum(round(price)::BIGINT),
        sum(round(price, -1)),
        sum(round(price / 7.0, 2))
    FROM sales()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
