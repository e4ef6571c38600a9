from tables import scan, store

store(scan("sales").sort("price", descending=True), ordered=True)
