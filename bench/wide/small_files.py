import polars as pl
from tables import scan, store

store(scan("sales", "sales_small/*").group_by("supplier").agg(pl.len(), pl.max("price")))
