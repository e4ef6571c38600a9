from itertools import product

import polars as pl
from tables import scan, store

keys = ["carrier", "status", "returned"]
finest = scan("sales").group_by(keys).agg(pl.sum("price")).collect().lazy()
subsets = product(*([pl.col(key), pl.lit(None, pl.String).alias(key)] for key in keys))
store(pl.concat(finest.with_columns(subset).group_by(keys).sum() for subset in subsets))
