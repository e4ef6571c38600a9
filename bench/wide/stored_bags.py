import polars as pl
from tables import scan, store

groups = scan("sales").group_by("product").agg("quantity")
texts = pl.col("quantity").list.sort().cast(pl.List(pl.String)).list.join("),(")
store(groups.with_columns(quantity="{(" + texts + ")}"))
