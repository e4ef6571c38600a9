import polars as pl
from tables import scan, store

groups = scan("sales", "sales.tsv.gz").group_by("carrier")
store(groups.agg(pl.col("quantity").cast(pl.Int64).sum(), pl.col("price").sum(), pl.len()))
