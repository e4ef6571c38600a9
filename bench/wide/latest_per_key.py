from tables import scan, store

rows = scan("sales").select("product", "shipped", "price").sort("shipped", "price")
store(rows.unique("product", keep="last"))
