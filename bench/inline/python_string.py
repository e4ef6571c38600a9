import polars as pl
from tables import scan, store


def first_word(terms: str) -> str:
    return terms.partition(" ")[0].title()


store(scan("searches").select(pl.col("terms").map_elements(first_word, pl.String)))
