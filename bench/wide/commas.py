import polars as pl
from tables import scan, store

big = scan("sales", "sales_commas.txt", ",").filter(pl.col("quantity") > 10)
store(big.group_by("carrier", "shipped").agg(pl.sum("price")))
