-- A group-by over JSON lines of eleven members.
sales = LOAD '$data/sales.json' USING JsonLoader('carrier:chararray, quantity:int, price:double');
grouped = GROUP sales BY carrier;
result = FOREACH grouped GENERATE group, SUM(sales.quantity), SUM(sales.price), COUNT_STAR(sales);
STORE result INTO '$out/result';
