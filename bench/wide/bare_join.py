from tables import scan, store

store(scan("sales").join(scan("orders"), on="order_id").select("product", "user_id"))
