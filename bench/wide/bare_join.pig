-- Join rows that have no schema.
sales = LOAD '$data/sales.tsv';
orders = LOAD '$data/orders.tsv';
joined = JOIN sales BY $0, orders BY $0;
result = FOREACH joined GENERATE $1, $12;
STORE result INTO '$out/result';
