import polars as pl
from tables import scan, store

store(scan("searches").filter(pl.col("position") < 5))
