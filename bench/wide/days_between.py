import polars as pl
from tables import scan, store

orders = scan("orders").with_columns(pl.col("placed").str.to_date("%Y-%m-%d"))
joined = scan("sales").join(orders, on="order_id")
days = (pl.col("shipped").str.to_date("%Y-%m-%d") - pl.col("placed")).dt.total_days()
store(joined.group_by("priority", pl.col("placed").dt.year()).agg(days.mean()))
