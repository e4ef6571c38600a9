-- A set difference and a flattening of the bags of each group.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
grouped = GROUP sales BY supplier;
sizes = FOREACH grouped {
    cheap = FILTER sales BY price < 20000;
    GENERATE SIZE(SUBTRACT(sales.quantity, cheap.quantity)) AS dear,
        SIZE(BagToTuple(sales.(product, quantity))) AS fields;
};
everything = GROUP sizes ALL;
result = FOREACH everything GENERATE SUM(sizes.dear), SUM(sizes.fields);
STORE result INTO '$out/result';
