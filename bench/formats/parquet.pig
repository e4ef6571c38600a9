-- A group-by over a Parquet file.
sales = LOAD '$data/sales.parquet' USING ParquetLoader();
grouped = GROUP sales BY carrier;
result = FOREACH grouped GENERATE group, SUM(sales.quantity), SUM(sales.price), COUNT_STAR(sales);
STORE result INTO '$out/result';
