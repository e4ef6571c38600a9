-- A C# function of each group's bag, for two million groups.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
result = FOREACH (GROUP sales BY order_id) GENERATE group, Middle(sales.quantity);
STORE result INTO '$out/result';

#CS
public static long Middle(long[] values) {
    Array.Sort(values);
    return values[values.Length / 2];
}
#ENDCS
