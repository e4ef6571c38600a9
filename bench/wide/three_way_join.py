import polars as pl
from tables import scan, store

buyers = scan("orders").join(scan("users"), left_on="user_id", right_on="id")
store(scan("sales").join(buyers, on="order_id").group_by("region").agg(pl.col("price").sum()))
