import polars as pl
from tables import scan, store

searches = scan("searches", "searches_cyrillic.tsv")
store(searches.group_by(pl.col("terms").str.to_uppercase()).agg(pl.len()))
