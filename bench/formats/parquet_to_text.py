import polars as pl
from tables import DATA, store

store(
    pl.scan_parquet(f"{DATA}/sales.parquet")
    .filter(pl.col("quantity") > 25)
    .select("order_id", "product", "price", "status", "carrier")
)
