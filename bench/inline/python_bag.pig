-- A Python function of each group's bag, for two million groups.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
result = FOREACH (GROUP sales BY order_id) GENERATE group, middle(sales.quantity);
STORE result INTO '$out/result';

def middle(values: list[int]) -> int:
    return sorted(values)[len(values) // 2]
