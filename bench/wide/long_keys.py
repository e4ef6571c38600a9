import polars as pl
from tables import scan, store

store(scan("searches").group_by("clicked").agg(pl.len()))
