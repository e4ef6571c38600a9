import polars as pl
from tables import DATA, store

store(
    pl.scan_parquet(f"{DATA}/sales.parquet")
    .group_by("carrier")
    .agg(pl.col("quantity").cast(pl.Int64).sum(), pl.col("price").sum(), pl.len())
)
