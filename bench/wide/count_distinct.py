import polars as pl
from tables import scan, store

store(scan("searches").select(pl.col("searcher").n_unique()))
