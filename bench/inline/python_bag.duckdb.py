from duckdb_tables import store


def middle(values: list[int]) -> int:
    return sorted(values)[len(values) // 2]


store("SELECT order_id, middle(list(quantity)) FROM sales() GROUP BY order_id", middle)
