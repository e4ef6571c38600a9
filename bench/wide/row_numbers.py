from tables import scan, store

store(scan("sales").select("product", "price").with_row_index(offset=1))
