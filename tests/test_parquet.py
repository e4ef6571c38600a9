"""ParquetLoader and ParquetStorer against pyarrow and DuckDB, both ways, and against damage."""

import io
import random
import struct
import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import cramjam
import duckdb
import parquet_by_hand as hand
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet_by_hand import LIST, OPTIONAL, REPEATED, REQUIRED, group, int32, page

COPY = "a = LOAD 'in' USING ParquetLoader(); STORE a INTO 'out' USING ParquetStorer();"
DUMP = "a = LOAD 'in' USING ParquetLoader({}); DUMP a;"
SMALL = ("-threads", "3", "-piece_bytes", "300", "-batch_rows", "67")

POINT = pa.struct({"a": pa.int32(), "tags": pa.list_(pa.string())})
SCHEMA = pa.schema(
    [
        pa.field("id", pa.int64(), nullable=False),
        *{
            "flag": pa.bool_(),
            "n": pa.int32(),
            "big": pa.int64(),
            "x": pa.float32(),
            "y": pa.float64(),
            "text": pa.string(),
            "raw": pa.binary(),
            "price": pa.decimal128(9, 2),
            "total": pa.decimal128(24, 4),
            "at": pa.timestamp("us", "UTC"),
            "point": POINT,
            "points": pa.list_(POINT),
            "grid": pa.list_(pa.list_(pa.int64())),
            "names": pa.map_(pa.string(), pa.list_(POINT)),
        }.items(),
    ]
)


def random_table(count):
    dice = random.Random(1)

    def maybe(value):
        return None if dice.random() < 0.15 else value

    def some(make):
        return maybe([make() for _ in range(dice.choice([0, 1, 1, 2, 5]))])

    def point():
        return {"a": maybe(dice.randrange(9)), "tags": some(lambda: maybe(dice.choice("abc")))}

    rows = [
        {
            "id": i,
            "flag": maybe(i % 100 < 40 or dice.random() < 0.5),
            "n": maybe(dice.choice([i, -(2**31), 2**31 - 1])),
            "big": None if 300 < i < 700 else dice.choice([2**63 - 1, -(2**63), i]),
            "x": i // 50 / 4,
            "y": maybe(dice.random()),
            "text": maybe("é\n" * (i % 30) + str(i // 3)),
            "raw": maybe(dice.randbytes(i % 4)),
            "price": maybe(Decimal(dice.randint(-99999, 99999)).scaleb(-2)),
            "total": maybe(Decimal(dice.randint(-(10 ** (i % 24)), 10 ** (i % 24))).scaleb(-4)),
            "at": datetime(1960, 1, 1, tzinfo=UTC) + timedelta(milliseconds=dice.getrandbits(41)),
            "point": maybe(point()),
            "points": some(point),
            "grid": some(lambda: some(lambda: maybe(dice.getrandbits(40)))),
            "names": maybe([(key, some(point)) for key in "pqr"[: i % 4]]),
        }
        for i in range(count)
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


TABLE = random_table(1200)
ROWS = TABLE.to_pylist()


def parquet(table, **options):
    out = io.BytesIO()
    pq.write_table(pa.table(table), out, **options)
    return out.getvalue()


def stored(trotter):
    return pq.read_table(trotter.folder / "out", page_checksum_verification=True)


def encoded(**encodings):
    columns = {name: key for key, names in encodings.items() for name in names.split()}
    return {"use_dictionary": False, "column_encoding": columns}


WRITINGS = {
    "usual": {},
    "plain": {"use_dictionary": False, "compression": "none", "write_page_checksum": True},
    "full dictionary": {"dictionary_pagesize_limit": 300, "compression": "gzip"},
    "second version": {"data_page_version": "2.0", "compression": "zstd"},
    "old": {"version": "1.0", "use_deprecated_int96_timestamps": True, "compression": "brotli"},
    "item": {"use_compliant_nested_type": False, "store_decimal_as_integer": True},
    "differences": {
        **encoded(
            DELTA_BINARY_PACKED="id n big at grid.list.element.list.element",
            DELTA_BYTE_ARRAY="text total",
            DELTA_LENGTH_BYTE_ARRAY="raw",
            RLE="flag",
        ),
        "data_page_version": "2.0",
        "compression": "none",
    },
    "split": {**encoded(BYTE_STREAM_SPLIT="id n x y total"), "compression": "lz4"},
}


def in_small_pages(table, writing):
    return parquet(
        table, row_group_size=700, data_page_size=200, write_batch_size=50, **WRITINGS[writing]
    )


@pytest.mark.parametrize("writing", WRITINGS)
def test_every_type_goes_both_ways_with_pyarrow(trotter, writing):
    trotter.write("in", in_small_pages(TABLE, writing))
    trotter.lines(COPY, "-strict", *SMALL)
    assert stored(trotter).to_pylist() == ROWS


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_every_type_goes_both_ways_with_duckdb(trotter, version):
    database = duckdb.connect()
    database.register("original", TABLE)
    database.sql(
        f"COPY original TO '{trotter.folder}/in' (FORMAT parquet, PARQUET_VERSION {version})"
    )
    trotter.lines(COPY, "-strict")
    copy = database.sql(f"FROM '{trotter.folder}/out/*.parquet'").to_arrow_table()
    assert copy.to_pylist() == ROWS


@pytest.mark.parametrize("codec", ["uncompressed", "gzip", "zstd", "lz4", "brotli"])
def test_storing_with_each_codec(trotter, codec):
    trotter.write("in", parquet(TABLE))
    trotter.lines(f"SET parquet.compression {codec}; SET parquet.block.size 90000; {COPY}", *SMALL)
    assert stored(trotter).to_pylist() == ROWS
    footer = pq.read_metadata(next(trotter.folder.glob("out/part-m-00000*.parquet")))
    assert footer.num_row_groups > 1
    assert footer.row_group(0).column(0).compression.startswith(codec.upper())


@pytest.mark.parametrize("writing", ["usual", "plain", "differences"])
def test_columns_pass_over_rows_that_a_filter_dropped(trotter, writing):
    trotter.write("in", in_small_pages(TABLE, writing))
    filtered = COPY.replace("STORE a", "b = FILTER a BY id % 400 > 390; STORE b")
    trotter.lines(filtered, *SMALL)
    assert stored(trotter).to_pylist() == [row for row in ROWS if row["id"] % 400 > 390]


def test_numbers_of_every_width_in_a_dictionary(trotter):
    dice = random.Random(1)
    table = pa.table({f"c{n}": dice.choices(range(2**n), k=20000) for n in range(14)})
    trotter.write("in", parquet(table))
    trotter.lines(COPY, "-batch_rows", "333")
    assert stored(trotter) == table


def test_values_are_loaded_as_pig_types(trotter):
    columns = {
        "tiny": pa.array([-3], pa.int8()),
        "Unsigned (32)": pa.array([2**32 - 1], pa.uint32()),
        "u::u": pa.array([2**64 - 1], pa.uint64()),
        "half": pa.array([-1.5], pa.float32()).cast(pa.float16()),
        "day": [date(1969, 12, 31)],
        "at": pa.array([-1], pa.timestamp("ns")),
        "clock": pa.array([1000], pa.time32("ms")),
        "wide": pa.array([Decimal("-1" + "0" * 50 + ".5")], pa.decimal256(60, 1)),
        "key": pa.array([uuid.UUID(int=255).bytes], pa.uuid()),
        "nothing": [None],
        "counts": pa.array([[(1, 2.5), (7, None), (1, 3.5)]], pa.map_(pa.int8(), pa.float64())),
        "pairs": [[{"a": 1, "b": "x"}, None]],
    }
    trotter.write("in", parquet(columns))
    done = trotter.run("a = LOAD 'in' USING parquet.pig.ParquetLoader(); DESCRIBE a; DUMP a;")
    assert done.stdout.splitlines() == [
        "a: {tiny: int,Unsigned_32: long,u::u: biginteger,half: float,day: datetime,at: datetime,"
        "clock: int,wide: bigdecimal,key: chararray,nothing: bytearray,counts: map[double],"
        "pairs: {(a: long,b: chararray)}}",
        "(-3,4294967295,18446744073709551615,-1.5,1969-12-31T00:00:00.000Z,"
        f"1969-12-31T23:59:59.999Z,1000,-1{'0' * 50}.5,00000000-0000-0000-0000-0000000000ff,,"
        "[7#,1#3.5],{(1,x),(,)})",
    ]
    assert "cut to whole milliseconds in the field at" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "row"),
    [
        ("'s:chararray, ID:double'", "(7,1.0)"),
        ("'s:int, id'", "(7,1)"),
        ("'day:int, at:long'", "(2,5)"),
        ("'pairs:{t:(b:chararray)}'", "({(x)})"),
        ("'pairs:{(element:(b, a:int))}'", "({((x,4))})"),
        ("'tags:{(tag:int)}'", "({(5),(6)})"),
        ("'pairs:chararray'", "({(4,x)})"),
        ("'first:int, second:chararray', 'true'", "(1,7)"),
    ],
)
def test_a_requested_schema(trotter, arguments, row):
    columns = {"id": [1], "s": ["7"], "pairs": [[{"a": 4, "b": "x"}]], "tags": [[5, 6]]}
    times = {"day": [date(1970, 1, 3)], "at": pa.array([5], pa.timestamp("ns"))}
    trotter.write("in", parquet(columns | times))
    assert trotter.lines(DUMP.format(arguments), "-strict") == [row]


def test_a_requested_field_that_is_missing_or_of_another_shape(trotter):
    trotter.write("in", parquet({"id": [1], "day": [date(1970, 1, 3)]}))
    done = trotter.run(DUMP.format("'id:int, name:chararray'"))
    assert done.stdout == "(1,)\n"
    assert "lacks a field, which gave nulls: 'in' in the field name" in done.stderr
    assert "'in' does not fit the schema: its field id is long, and cannot be read as bag" in (
        trotter.error(DUMP.format("'id:{(x:int)}'"))
    )
    assert trotter.lines("DUMP (LOAD 'in' USING ParquetLoader() AS (n, d:int));") == ["(1,2)"]


def test_files_of_different_schemas(trotter):
    trotter.write("in/1", parquet({"id": pa.array([1], pa.int32()), "p": [{"a": 1}], "z": [None]}))
    trotter.write("in/2", parquet({"id": pa.array([], pa.int32())}))
    trotter.write("in/3", parquet({"p": [{"b": "x"}], "ID": [2**40], "z": [[1.5]], "new": [True]}))
    trotter.write("in/_metadata", "skipped")
    script = "a = LOAD 'in' USING org.apache.parquet.pig.ParquetLoader(); DESCRIBE a; DUMP a;"
    assert trotter.lines(script, "-strict") == [
        "a: {id: long,p: (a: long,b: chararray),z: {(element: double)},new: boolean}",
        "(1,(1,),,)",
        "(1099511627776,(,x),{(1.5)},true)",
    ]
    trotter.write("in/4", parquet({"id": ["x"]}))
    assert "'in/4' does not fit the schema: its field id is chararray" in trotter.error(script)
    ids = trotter.lines(DUMP.format("'id:chararray'"))
    assert ids == ["(1)", "(1099511627776)", "(x)"]


def test_only_the_columns_in_use_are_read(trotter):
    content = bytearray(parquet({"p": [{"a": 1, "b": 2}, None], "q": [[{"c": 3, "d": 4}], []]}))
    footer = pq.read_metadata(io.BytesIO(content)).row_group(0)
    for unused in (0, 3):
        start = footer.column(unused).dictionary_page_offset
        content[start : start + 4] = b"\xff" * 4
    trotter.write("in", bytes(content))
    script = "a = LOAD 'in' USING ParquetLoader(); b = FOREACH a GENERATE {}; DUMP b;"
    assert trotter.lines(script.format("p.b, q.c, SIZE(q)")) == ["(2,{(3)},1)", "(,{},0)"]
    assert "at byte 4, in the column p.a: the page's header" in trotter.error(script.format("p.a"))


def test_row_groups_that_a_filter_rejects_are_not_read(trotter):
    numbers = range(-15, 15)
    columns = {
        "n": pa.array(numbers, pa.int32()),
        "s": [f"{n + 50}é" for n in numbers],
        "d": [Decimal(n) for n in numbers],
        "x": [float("nan") if n == -9 else 0.0 for n in numbers],
    }
    content = bytearray(parquet(columns, row_group_size=10, store_decimal_as_integer=True))
    trotter.write("in", bytes(content))
    start = "a = LOAD 'in' USING ParquetLoader();"
    dump = "DUMP (FOREACH (FILTER a BY {}) GENERATE n);".format
    tests = [
        (operator, limit) for operator in ["<", "<=", "==", ">=", ">", "!="] for limit in (-5, 4)
    ]
    script = "".join(dump(f"n {o} {k}") + dump(f"{k} {o} n") for o, k in tests) + dump("x != 0.0")
    assert trotter.lines(start + script) == trotter.lines(start + script, "-t", "All")

    first = pq.read_metadata(io.BytesIO(content)).row_group(1).column(0).dictionary_page_offset
    content[4:first] = b"\xff" * (first - 4)
    trotter.write("in", bytes(content))
    for condition in "n > 13", "13 < n", "s == '64é'", "d >= 14.0BD":
        assert trotter.lines(start + dump(condition)) == ["(14)"]
    assert "header is corrupt" in trotter.error(start + dump("n >= -6"))


def test_what_pig_holds_is_stored(trotter):
    trotter.write("in", "1.25\t12\t{(1),()}\t{((1,2))}\t[k#2]\t(a,b)\tx\n")
    script = """a = LOAD 'in' AS (d:bigdecimal, i:biginteger, b:{(n:int)}, w:{(t:(x:int, y:int))},
        m:map[], o:tuple(), u); b = FOREACH (ORDER a BY d PARALLEL 3) GENERATE *, null, 1 + 1;
        STORE b INTO 'out' USING org.apache.pig.builtin.ParquetStorer('-overwrite -decimal %s');"""
    trotter.lines(script % "5,2")
    assert len(list(trotter.folder.glob("out/part-r-0000?.parquet"))) == 3
    assert str(stored(trotter)["d"].type) == "decimal128(5, 2)"
    assert stored(trotter).to_pylist() == [
        {"d": Decimal("1.25"), "i": 12, "b": [1, None], "w": [{"t": {"x": 1, "y": 2}}]}
        | {"m": [("k", b"2")], "o": [b"a", b"b"], "u": b"x", "field_7": None, "field_8": 2}
    ]
    assert trotter.lines("DUMP (LOAD 'out' USING ParquetLoader('w'));") == ["({((1,2))})"]
    assert "more digits than its Parquet decimal keeps: '1.25'" in trotter.error(script % "5,1")
    assert "needs a schema" in trotter.error("STORE (LOAD 'in') INTO 'x' USING ParquetStorer();")


def test_a_batch_of_large_rows_is_cut_into_pages(trotter):
    table = pa.table({"n": range(200), "text": ["x" * 100_000, "y" * 100_001] * 100})
    trotter.write("in", parquet(table))
    trotter.lines(COPY)
    assert stored(trotter) == table


def test_bounds_are_stored_where_they_are_sure(trotter):
    columns = {
        "n": [3, -7, None],
        "x": pa.array([-1.5, -0.0, -2.5], pa.float32()),
        "nan": [1.0, float("nan"), 2.0],
        "s": ["é", "z", ""],
        "d": [Decimal(-2), Decimal(300), Decimal(-1)],
    }
    trotter.write("in", parquet(columns))
    trotter.lines(COPY)
    chunks = pq.read_metadata(trotter.folder / "out/part-m-00000.parquet").row_group(0)
    found = [chunks.column(i).statistics for i in range(len(columns))]
    assert [(s.min, s.max, s.null_count) for s in found] == [
        (-7, 3, 1),
        (-2.5, 0, 0),
        (None, None, 0),
        ("", "é", 0),
        (-2, 300, 0),
    ]


def test_a_file_can_go_to_a_pipe_but_not_come_from_one(trotter):
    trotter.write("in", parquet(TABLE))
    with (trotter.folder / "copy").open("wb") as copy:
        assert trotter.run(COPY.replace("'out'", "'-'"), stdout=copy).returncode == 0
    assert pq.read_table(trotter.folder / "copy").to_pylist() == ROWS
    message = trotter.error("DUMP (LOAD '-' USING ParquetLoader());", stdin=None, input="PAR1")
    assert "cannot come from the pipe" in message


# ---- Forms that those two do not write ----


def listed(*items):
    return group("l", OPTIONAL, *items, annotation=LIST)


ONE_TWO_EMPTY_NULL = [page("0100", "2210", 1, 2)]
OLDER_FORMS = {
    "two levels": ([listed(int32("array", REPEATED))], [ONE_TWO_EMPTY_NULL], "{(1),(2)} {} "),
    "tuples": (
        [listed(group("t", REPEATED, int32("a", REQUIRED), int32("b", REQUIRED)))],
        [ONE_TWO_EMPTY_NULL] * 2,
        "{(1,1),(2,2)} {} ",
    ),
    "two levels twice": (
        [listed(group("array", REPEATED, int32("array", REPEATED), annotation=LIST))],
        [[page("02100", "33210", 1, 2)]],
        "{({(1),(2)}),({})} {} ",
    ),
    "structs of Hive": (
        [listed(group("bag", REPEATED, group("array_element", REQUIRED, int32("a", REQUIRED))))],
        [ONE_TWO_EMPTY_NULL],
        "{(1),(2)} {} ",
    ),
    "tuples in tuples of Pig": (
        [listed(group("bag", REPEATED, group("t", REQUIRED, int32("a", REQUIRED))))],
        [ONE_TWO_EMPTY_NULL],
        "{((1)),((2))} {} ",
    ),
    "no annotation": (
        [int32("n", REPEATED)],
        [[page("0100", "1101", 1, 2, 3)]],
        "{(1),(2)} {} {(3)}",
    ),
    "a row over three pages": (
        [int32("n", REPEATED)],
        [[page("00", "01", 1), page("1", "1", 2), page("10", "11", 3, 4)]],
        "{} {(1),(2),(3)} {(4)}",
    ),
    "only keys": (
        [
            group(
                "m",
                OPTIONAL,
                group("map", REPEATED, int32("key", REQUIRED)),
                annotation=hand.MAP_KEY_VALUE,
            )
        ],
        [ONE_TWO_EMPTY_NULL],
        "[1#,2#] [] ",
    ),
}


@pytest.mark.parametrize("form", OLDER_FORMS)
def test_older_forms_of_lists_and_maps(trotter, form):
    fields, columns, rows = OLDER_FORMS[form]
    trotter.write("in", hand.parquet(fields, 3, *columns))
    expected = [f"({row})" for row in rows.split(" ")]
    assert trotter.lines(DUMP.format("")) == expected
    assert trotter.lines(DUMP.format(""), "-batch_rows", "1", "-threads", "3") == expected


@pytest.mark.parametrize("framed", [True, False])
def test_lz4_with_or_without_the_sizes_of_hadoop(trotter, framed):
    def pack(plain):
        block = bytes(cramjam.lz4.compress_block(plain, store_size=False))
        return struct.pack(">II", len(plain), len(block)) * framed + block

    pages = [page("", "", 5, 6, pack=pack)]
    trotter.write("in", hand.parquet([int32("n", REQUIRED)], 2, pages, codec=5))
    assert trotter.lines(DUMP.format("")) == ["(5)", "(6)"]


# ---- Damage ----


def nested(depth):
    return group("g", OPTIONAL, nested(depth - 1)) if depth else int32("n", OPTIONAL)


SOUND = parquet({"n": range(100)}, write_page_checksum=True, compression="none")
NUMBER, NUMBERS = [int32("n", OPTIONAL)], [int32("n", REPEATED)]
PAIRS = [group("l", REPEATED, int32("a", REQUIRED), int32("b", REQUIRED))]
DAMAGE = {
    "at byte 0: the file is empty": b"",
    "at byte 0: it does not start as a Parquet file does": b"a,b\n1,2\n3,4\n5,6\n",
    "at byte 500: it ends without a footer": SOUND[:500],
    "it is encrypted": SOUND[:-1] + b"E",
    "footer claims to be larger than the file": SOUND[:-8] + b"\xff\xff\xff\x7fPAR1",
    "at byte 4, in the column n: the page does not match": SOUND[:99] + b"x" + SOUND[100:],
    "deeper than the limit of 250": hand.parquet([nested(250)], 1, [page("", "0")]),
    "count of values does not fit": hand.parquet(NUMBER, 2**60, [page("", "1", 1)]),
    "runs past the end": hand.parquet(NUMBER, 2, [page("", "11", 1)]),
    "not in the dictionary": hand.parquet(NUMBER, 1, [page("", "1", 0x201, encoding=8)]),
    "encoding that Trotter does not read": hand.parquet(NUMBER, 1, [page("", "1", 1, encoding=77)]),
    "LZO": hand.parquet(NUMBER, 1, [page("", "1", 1)], codec=3),
    "does not decompress": hand.parquet(NUMBER, 1, [page("", "1", 1)], codec=1),
    "level is higher": hand.parquet(NUMBER, 1, [page("", "2", 1)]),
    "in the middle of a row": hand.parquet(NUMBERS, 1, [page("10", "11", 1, 2)]),
    "as many rows as its row group": hand.parquet(NUMBERS, 1, [page("00", "11", 1, 2)]),
    "limit of 134 million": hand.parquet(NUMBERS, 1, [page("0", "0", count=2**31 - 1)]),
    "column l.b: its lists do not agree": hand.parquet(
        PAIRS, 1, [page("01", "11", 1, 2)], [page("0", "1", 1)]
    ),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_named(trotter, cause):
    trotter.write("in", DAMAGE[cause])
    message = trotter.error(DUMP.format(""))
    assert "'in' cannot be read as Parquet at byte" in message
    assert cause in message


@pytest.mark.parametrize("writing", ["usual", "differences"])
def test_random_damage_never_crashes(survives_damage, writing):
    options = {**WRITINGS[writing], "compression": "none", "write_statistics": False}
    survives_damage(parquet(TABLE[:20], store_schema=False, **options), "ParquetLoader()", 80)
