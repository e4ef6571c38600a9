-- Roots, powers, logarithms and trigonometry.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:datetime, carrier:chararray);
worked = FOREACH sales GENERATE
    ABS(discount - tax) AS magnitude,
    SQRT(price) AS root,
    CBRT(price) AS cube_root,
    EXP(tax) AS growth,
    LOG(price) AS logarithm,
    LOG10(price) AS digits,
    SIN(discount) AS sine,
    ATAN(price) AS angle;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    SUM(worked.magnitude), SUM(worked.root), SUM(worked.cube_root), SUM(worked.growth),
    SUM(worked.logarithm), SUM(worked.digits), SUM(worked.sine), SUM(worked.angle);
STORE result INTO '$out/result';
