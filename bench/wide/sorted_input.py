import polars as pl
from tables import scan, store

totals = scan("sales").group_by("order_id").agg(pl.len(), pl.sum("quantity"))
store(totals.sort("order_id"), ordered=True)
