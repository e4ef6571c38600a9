import polars as pl
from tables import DATA, SCHEMAS, store

store(
    pl.scan_csv(
        f"{DATA}/sales_gzip/*.gz",
        schema=SCHEMAS["sales"],
        has_header=False,
        separator="\t",
        quote_char=None,
    )
    .group_by("carrier")
    .agg(pl.col("quantity").cast(pl.Int64).sum(), pl.col("price").sum(), pl.len())
)
