from tables import scan, store

rows = scan("searches").sort("terms", "moment", "searcher", descending=[True, False, False])
store(rows.head(100), ordered=True)
