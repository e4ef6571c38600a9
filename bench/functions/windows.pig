-- A rank, a moving sum and the value before, in each group.
DEFINE Over org.apache.pig.piggybank.evaluation.Over('long');
DEFINE Stitch org.apache.pig.piggybank.evaluation.Stitch();
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double, returned:chararray, status:chararray,
    shipped:chararray, carrier:chararray);
grouped = GROUP sales BY supplier;
framed = FOREACH grouped {
    sorted = ORDER sales BY quantity;
    GENERATE FLATTEN(Stitch(Over(sorted.quantity, 'rank', -1, -1, 0),
        Over(sorted.quantity, 'sum(int)', 20, 0), Over(sorted.quantity, 'lag')))
        AS (place, moving, before);
};
everything = GROUP framed ALL;
result = FOREACH everything GENERATE SUM(framed.place), SUM(framed.moving), SUM(framed.before);
STORE result INTO '$out/result';
