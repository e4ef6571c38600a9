"""The tables in other formats, made when a query first names them."""

import gzip
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path

SALES = "order_id product supplier quantity price discount tax returned status shipped carrier"


def quoted_csv(data: Path, out: Path) -> None:
    """With a header, and all text in quotes. Carriers hold a comma."""
    with (data / "sales.tsv").open() as rows, out.open("w") as file:
        print(",".join(SALES.split()), file=file)
        for row in rows:
            fields = row.rstrip("\n").split("\t")
            fields[10] += ", insured"
            file.write(",".join(fields[:7]) + ',"' + '","'.join(fields[7:]) + '"\n')


def json_lines(data: Path, out: Path) -> None:
    """One compact object for each sale. No text in the table needs escaping."""
    members = [f'"{name}":' + ("%s" if i < 7 else '"%s"') for i, name in enumerate(SALES.split())]
    template = "{" + ",".join(members) + "}\n"
    with (data / "sales.tsv").open() as rows, out.open("w") as file:
        file.writelines(template % tuple(row.rstrip("\n").split("\t")) for row in rows)


def gzipped(data: Path, out: Path) -> None:
    with (data / "sales.tsv").open("rb") as plain, gzip.open(out, "wb", compresslevel=6) as file:
        shutil.copyfileobj(plain, file)


def gzipped_parts(data: Path, out: Path) -> None:
    out.mkdir(exist_ok=True)
    with (data / "sales.tsv").open("rb") as rows:
        for number, part in enumerate(iter(lambda: b"".join(islice(rows, 250_000)), b"")):
            (out / f"part-{number:05}.gz").write_bytes(gzip.compress(part, 6))


def commas(data: Path, out: Path) -> None:
    with (data / "sales.tsv").open("rb") as rows, out.open("wb") as file:
        file.writelines(row.replace(b"\t", b",") for row in rows)


def small_files(data: Path, out: Path) -> None:
    out.mkdir(exist_ok=True)
    with (data / "sales.tsv").open("rb") as rows:
        for number, part in enumerate(iter(lambda: b"".join(islice(rows, 1000)), b"")):
            (out / f"part-{number:05}").write_bytes(part)


def cyrillic(data: Path, out: Path) -> None:
    """With a Cyrillic letter for each small Latin one."""
    letters = bytes.maketrans(bytes(range(0x61, 0x7B)), bytes(range(0xE0, 0xFA)))
    with (data / "searches.tsv").open("rb") as rows, out.open("wb") as file:
        file.writelines(row.translate(letters).decode("cp1251").encode() for row in rows)


def parquet(data: Path, out: Path, duckdb: str | None) -> None:
    """As DuckDB writes it unless told otherwise."""
    if not duckdb:
        sys.exit("the Parquet files are made by DuckDB: name it with --duckdb")
    tables = Path(__file__).with_name("tables.sql").read_text().replace("$data", str(data))
    copy = f"SET preserve_insertion_order = true; COPY (FROM sales()) TO '{out}' (FORMAT parquet)"
    subprocess.run([duckdb, "-bail", "-c", tables + copy], check=True)


MAKERS: dict[str, Callable[[Path, Path], None]] = {
    "sales.csv": quoted_csv,
    "sales.json": json_lines,
    "sales.tsv.gz": gzipped,
    "sales_gzip": gzipped_parts,
    "sales_commas.txt": commas,
    "sales_small": small_files,
    "searches_cyrillic.tsv": cyrillic,
}


def derive_inputs(script: str, data: Path, duckdb: str | None) -> None:
    makers = MAKERS | {"sales.parquet": lambda data, out: parquet(data, out, duckdb)}
    for name in re.findall(r"'\$data/([\w.]+)'", script):
        if name in makers and not (data / name).exists():
            print(f"deriving {data / name}", file=sys.stderr)
            partial = data / f".{name}"
            makers[name](data, partial)
            partial.rename(data / name)
