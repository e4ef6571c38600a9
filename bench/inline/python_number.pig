-- A Python function from a number to a number, on every row.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
result = FOREACH sales GENERATE with_fee(price);
STORE result INTO '$out/result';

def with_fee(price: float) -> float:
    return price + (2.5 if price < 1000 else price // 400)
