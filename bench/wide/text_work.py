import polars as pl
from tables import scan, store

searcher, terms = pl.col("searcher"), pl.col("terms")
store(
    scan("searches").select(
        a=searcher.str.to_uppercase(),
        b=pl.col("moment").str.slice(0, 10),
        c=terms.str.replace_all(" ", "+", literal=True),
        d=searcher + "@" + terms,
        e=terms.str.len_chars(),
    )
)
