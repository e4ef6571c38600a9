import polars as pl
from tables import scan, store

sold = scan("sales").group_by(id="product").agg(pl.len())
spent = scan("orders").group_by(id="user_id").agg(pl.sum("total"))
cities = scan("users").group_by("id").agg(pl.max("city"))
joined = sold.join(spent, "id", "full", coalesce=True).join(cities, "id", "full", coalesce=True)
store(joined.with_columns(pl.col("len").fill_null(0)))
