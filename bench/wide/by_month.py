import polars as pl
from tables import scan, store

moment = pl.col("moment").str.to_datetime("%Y-%m-%d %H:%M:%S")
parts = scan("searches").group_by(month=moment.dt.month(), hour=moment.dt.hour())
store(parts.agg(pl.col("position").sum()))
