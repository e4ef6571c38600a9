from tables import scan, store

store(scan("sales"))
