import polars as pl
from tables import scan, store

chain = scan("sales").select("carrier", "quantity", code="product")
for _ in range(250):
    chain = chain.with_columns((pl.col("code") * 3 + pl.col("quantity")) % 1000003)
    chain = chain.filter(pl.col("code") != 5)
store(chain.group_by("carrier").agg(pl.col("code").cast(pl.Int64).sum()))
