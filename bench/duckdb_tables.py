"""For DuckDB queries that call Python, which run as: python NAME.duckdb.py DATA OUT"""

import sys
from collections.abc import Callable
from pathlib import Path

import duckdb  # type: ignore[import-not-found, unused-ignore]

DATA, OUT = sys.argv[1:]


def store(query: str, function: Callable[..., object]) -> None:
    connection = duckdb.connect()
    connection.execute((Path(__file__).parent / "tables.sql").read_text().replace("$data", DATA))
    connection.create_function(function.__name__, function)
    options = "FORMAT csv, DELIMITER '\\t', HEADER false, QUOTE ''"
    connection.execute(f"COPY ({query}) TO '{OUT}/result' ({options})")
