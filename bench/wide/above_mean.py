import polars as pl
from tables import scan, store

rows = scan("sales").select("order_id", "price")
store(rows.filter(pl.col("price") > 3 * pl.col("price").mean()))
