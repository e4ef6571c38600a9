import polars as pl
from tables import scan, store

totals = scan("sales").group_by("order_id").agg(pl.col("price").sum())
store(scan("orders").join(totals, on="order_id", how="left").select("user_id", "price"))
