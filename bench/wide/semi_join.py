import polars as pl
from tables import scan, store

retail = scan("users").filter(pl.col("segment") == "retail")
known = scan("searches").join(retail, left_on="searcher", right_on="name", how="semi")
store(known.select("searcher", "terms"))
