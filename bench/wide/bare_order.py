from tables import scan, store

store(scan("searches").sort("terms"), ordered=True)
