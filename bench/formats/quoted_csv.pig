-- A group-by over CSV with a header and quoted text.
sales = LOAD '$data/sales.csv' USING Csv() AS (carrier:chararray, quantity:int, price:double);
grouped = GROUP sales BY carrier;
result = FOREACH grouped GENERATE group, SUM(sales.quantity), SUM(sales.price), COUNT_STAR(sales);
STORE result INTO '$out/result';
