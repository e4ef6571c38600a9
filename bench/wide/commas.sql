COPY (
    SELECT carrier, shipped, sum(price)
    FROM sales(file := '$data/sales_commas.txt', separator := ',') WHERE quantity > 10 GROUP BY ALL
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
