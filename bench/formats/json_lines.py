import polars as pl
from tables import DATA, INT, REAL, TEXT, store

store(
    pl.scan_ndjson(f"{DATA}/sales.json", schema={"carrier": TEXT, "quantity": INT, "price": REAL})
    .group_by("carrier")
    .agg(pl.col("quantity").cast(pl.Int64).sum(), pl.col("price").sum(), pl.len())
)
