-- Keeps some rows and columns of a Parquet file as text.
sales = LOAD '$data/sales.parquet' USING ParquetLoader();
large = FILTER sales BY quantity > 25;
result = FOREACH large GENERATE order_id, product, price, status, carrier;
STORE result INTO '$out/result';
