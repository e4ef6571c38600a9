import polars as pl
from tables import scan, store

quantity = pl.col("quantity")
few = pl.when(quantity < 10).then(pl.lit("few"))
size = few.when(quantity < 40).then(pl.lit("some")).otherwise(pl.lit("many"))
amount = pl.when(pl.col("carrier").is_in(["air", "sea", "van"])).then("price").otherwise(0.0)
store(scan("sales").group_by(size).agg(amount.sum()))
