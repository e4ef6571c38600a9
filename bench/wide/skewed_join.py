import polars as pl
from tables import scan, store

buyer = pl.when(pl.col("quantity") % 2 == 0).then(7).otherwise("product").alias("id")
joined = scan("sales").select(buyer, "price").join(scan("users"), on="id")
store(joined.group_by("name").agg(pl.sum("price")))
