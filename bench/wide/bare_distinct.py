from tables import scan, store

store(scan("searches").unique())
