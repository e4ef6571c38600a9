-- A chain of 500 statements.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
chain = FOREACH sales GENERATE carrier, quantity, product AS code;
FOR round IN 1..250 {
    chain = FOREACH chain GENERATE carrier, quantity, (code * 3 + quantity) % 1000003 AS code;
    chain = FILTER chain BY code != 5;
}
result = FOREACH (GROUP chain BY carrier) GENERATE group, SUM(chain.code);
STORE result INTO '$out/result';
