import polars as pl
from tables import scan, store

pairs = scan("users").filter(pl.col("age") < 28).join(scan("vips"), how="cross")
near = pairs.filter((pl.col("balance") - pl.col("balance_right")).abs() < 100.005)
store(near.group_by("id_right").agg(pl.len()))
