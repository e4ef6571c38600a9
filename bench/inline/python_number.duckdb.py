from duckdb_tables import store


def with_fee(price: float) -> float:
    return price + (2.5 if price < 1000 else price // 400)


store("SELECT with_fee(price) FROM sales()", with_fee)
