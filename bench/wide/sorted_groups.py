from tables import scan, store

store(scan("sales").select("carrier", "price").sort("carrier", "price"), ordered=True)
