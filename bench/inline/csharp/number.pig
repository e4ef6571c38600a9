-- A C# function from a number to a number, on every row.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
result = FOREACH sales GENERATE WithFee(price);
STORE result INTO '$out/result';

#CS
public static double WithFee(double price) => price + (price < 1000 ? 2.5 : Math.Floor(price / 400));
#ENDCS
