import polars as pl
from tables import scan, store


def middle(values: list[int]) -> int:
    return sorted(values)[len(values) // 2]


store(
    scan("sales")
    .group_by("order_id")
    .agg("quantity")
    .with_columns(
        pl.col("quantity").map_elements(lambda values: middle(values.to_list()), pl.Int64)
    )
)
