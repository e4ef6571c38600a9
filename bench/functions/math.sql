COPY (
    SELECT
        sum(abs(discount - tax)),
        sum(sqrt(price)),
        sum(cbrt(price)),
        sum(exp(tax)),
        sum(ln(price)),
        sum(log10(price)),
        sum(sin(discount)),
        sum(atan(price))
    FROM sales()
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
