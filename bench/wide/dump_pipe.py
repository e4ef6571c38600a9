import polars as pl
from tables import scan

row = pl.format("({},{},{},{})", "order_id", "quantity", "shipped", "carrier")
rows = scan("sales").filter(pl.col("quantity") > 20).select(row)
rows.sink_csv("/dev/stdout", include_header=False, quote_style="never", maintain_order=False)
