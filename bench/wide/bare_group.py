import polars as pl
from tables import scan, store

store(scan("sales").group_by("supplier").agg(pl.len(), pl.col("price").sum()))
