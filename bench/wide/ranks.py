import polars as pl
from tables import scan, store

store(scan("sales").select(pl.col("price").rank("min").alias("rank"), "product", "price"))
