import polars as pl
from tables import scan, store


def with_fee(price: float) -> float:
    return price + (2.5 if price < 1000 else price // 400)


store(scan("sales").select(pl.col("price").map_elements(with_fee, pl.Float64)))
