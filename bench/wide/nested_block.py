import polars as pl
from tables import scan, store

groups = scan("sales").group_by("supplier", "carrier")
store(groups.agg(pl.col("price").top_k(3).sum(), pl.n_unique("shipped"), pl.len()))
