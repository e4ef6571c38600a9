"""AvroStorage against fastavro, both ways, and against damaged files."""

import io
import json
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import fastavro
import pytest

CODECS = ["null", "deflate", "snappy", "bzip2", "zstandard"]
DUMP = "a = LOAD 'in' USING AvroStorage({}); DUMP a;"


def record(name, **fields):
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": k, "type": v} for k, v in fields.items()],
    }


def avro(schema, rows, **options):
    out = io.BytesIO()
    fastavro.writer(out, schema, rows, sync_marker=b"0123456789abcdef", **options)
    return out.getvalue()


def stored(trotter):
    parts = sorted(trotter.folder.glob("out/part-*.avro"))
    return [row for part in parts for row in fastavro.reader(io.BytesIO(part.read_bytes()))]


DECIMAL = {"logicalType": "decimal", "precision": 30, "scale": 2}
SCHEMA = record(
    "Row",
    flag="boolean",
    n=["null", "int"],
    big="long",
    x="float",
    y=["double", "null"],
    text="string",
    raw="bytes",
    colour={"type": "enum", "name": "Colour", "symbols": ["RED", "BLUE"]},
    price={"type": "bytes", **DECIMAL},
    total={"type": "fixed", "name": "Total", "size": 16, **DECIMAL},
    at={"type": "long", "logicalType": "timestamp-micros"},
    day={"type": "int", "logicalType": "date"},
    point=["null", record("Point", a="int", colour="Colour")],
    points={"type": "array", "items": "Point"},
    grid={"type": "array", "items": {"type": "array", "items": ["null", "long"]}},
    names={"type": "map", "values": ["null", "Point"]},
    either=["null", "long", "string"],
)


def random_rows(count):
    dice = random.Random(1)
    for i in range(count):
        point = {"a": -i, "colour": dice.choice(["RED", "BLUE"])}
        amount = Decimal(dice.randint(-(10 ** (i % 28)), 10 ** (i % 28))).scaleb(-2)
        yield {
            "flag": i % 2 == 0,
            "n": dice.choice([None, i, -(2**31)]),
            "big": dice.choice([2**63 - 1, -(2**63), i]),
            "x": i / 4,
            "y": dice.choice([None, dice.random()]),
            "text": "é\n" * (i % 5),
            "raw": dice.randbytes(i % 4),
            "colour": point["colour"],
            "price": amount,
            "total": -amount,
            "at": datetime(1960, 1, 1, tzinfo=UTC) + timedelta(milliseconds=dice.getrandbits(41)),
            "day": date(1969, 12, 1) + timedelta(days=i),
            "point": dice.choice([None, point]),
            "points": [point] * (i % 3),
            "grid": [[i, None][: i % 3]] * (i % 2),
            "names": dice.choice([{}, {"p": point, "q": None}]),
            "either": dice.choice([None, i, "text"]),
        }


@pytest.mark.parametrize("codec", CODECS)
def test_every_type_goes_both_ways(trotter, codec):
    rows = list(random_rows(3000))
    trotter.write("in", avro(SCHEMA, rows, codec=codec))
    trotter.lines(
        f"""SET avro.output.codec {codec}; a = LOAD 'in' USING AvroStorage();
        STORE a INTO 'out' USING AvroStorage('', '-e in');""",
        *("-strict", "-threads", "3", "-piece_bytes", "20000"),
    )
    assert stored(trotter) == rows
    with (trotter.folder / "out/part-m-00000.avro").open("rb") as part:
        assert fastavro.reader(part).codec == codec


def test_values_are_loaded_as_pig_types(trotter):
    row = {**next(random_rows(1)), "price": Decimal("-1.50"), "grid": [[1, None]]}
    row["at"] = datetime(2024, 3, 5, 1, 2, 3, 4005, tzinfo=UTC)
    trotter.write("in", avro(SCHEMA, [row]))
    done = trotter.run(
        "a = LOAD 'in' USING AvroStorage(); DUMP (FOREACH a GENERATE price * 2, at, day, grid);"
    )
    assert done.stdout == "(-3.00,2024-03-05T01:02:03.004Z,1969-12-01T00:00:00.000Z,{({(1),()})})\n"
    assert "cut to whole milliseconds" in done.stderr
    assert trotter.lines(
        "a = LOAD 'in' USING AvroStorage('', '-nologicaltypes'); b = FOREACH a GENERATE at; DUMP b;"
    ) == ["(1709600523004005)"]


def test_a_schema_is_derived_and_empty_parts_are_valid(trotter):
    trotter.write("in", "1.25\t2024-03-05T01:02:03Z\t{(1)}\t[k#2]\tx\n")
    trotter.lines("""a = LOAD 'in' AS (d:bigdecimal, t:datetime, b:{(n:int)}, m:map[long], u);
        b = ORDER a BY t PARALLEL 3; STORE b INTO 'out' USING AvroStorage();""")
    at = datetime(2024, 3, 5, 1, 2, 3, tzinfo=UTC)
    assert stored(trotter) == [
        {"d": Decimal("1.25"), "t": at, "b": [{"n": 1}], "m": {"k": 2}, "u": b"x"}
    ]


def test_a_reader_schema_matches_by_name_widens_and_has_defaults(trotter):
    trotter.write(
        "in",
        avro(
            record("W", gone="string", n="int", old="bytes"), [{"gone": "x", "n": 1, "old": b"o"}]
        ),
    )
    reader = record("R", new="string", n=["null", "double"], more={"type": "array", "items": "int"})
    reader["fields"][0]["aliases"] = ["old"]
    assert "has no field more" in trotter.error(DUMP.format(f"'{json.dumps(reader)}'"))
    reader["fields"][2]["default"] = [7]
    trotter.write("r.avsc", json.dumps(reader))
    for options in [
        f"'{json.dumps(reader)}'",
        f"'schema', '{json.dumps(reader)}'",
        f"'{json.dumps({'index': 1, 'schema': reader})}'",
        "'', '-f r.avsc'",
    ]:
        assert trotter.lines(DUMP.format(options)) == ["(o,1.0,{(7)})"]


def test_files_of_different_schemas(trotter):
    trotter.write("in/a", avro(record("R", n="int", s="string"), [{"n": 1, "s": "a"}]))
    trotter.write("in/b", avro(record("R", t="string", n="int"), [{"n": 2, "t": "b"}]))
    assert "cannot read 'in/b': the file has no field s" in trotter.error(DUMP.format(""))
    assert trotter.lines(DUMP.format("'multiple_schemas'")) == ["(1,a,)", "(2,,b)"]
    trotter.write("in/b", avro(record("R", n="string", s="string"), []))
    assert "n: the file's string cannot be read as int" in trotter.error(DUMP.format(""))


def test_piggybank_names_the_items_of_an_array(trotter):
    trotter.write("in", avro(record("R", tags={"type": "array", "items": "int"}), [{"tags": [4]}]))
    assert trotter.lines("""a = LOAD 'in' USING org.apache.pig.piggybank.storage.avro.AvroStorage();
        b = FOREACH a GENERATE SUM(tags.ARRAY_ELEM); DUMP b;""") == ["(4)"]


def test_a_pipe_gives_both_the_schema_and_the_rows(trotter):
    content = avro(record("R", n="int"), [{"n": n} for n in range(9000)])
    text = content.decode(errors="surrogateescape")
    lines = trotter.lines("DUMP (LOAD '-' USING AvroStorage());", stdin=None, input=text)
    assert lines == [f"({n})" for n in range(9000)]


def test_a_type_may_hold_itself(trotter):
    rows = [{"n": 1, "next": {"n": 2, "next": None}}]
    trotter.write("in", avro(record("Node", n="int", next=["null", "Node"]), rows))
    assert trotter.lines(DUMP.format("")) == ["(1,(2,))"]


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("int", "", "a null does not fit"),
        ({"type": "enum", "name": "E", "symbols": ["A"]}, "B", "does not fit"),
        ({"type": "bytes", **DECIMAL}, "1.005", "more digits"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(trotter, kind, text, cause):
    trotter.write("in", text + "\n")
    schema = json.dumps(record("R", v=kind))
    assert cause in trotter.error(
        f"a = LOAD 'in'; STORE a INTO 'out' USING AvroStorage('{schema}');"
    )
    assert not (trotter.folder / "out").exists()


def with_block(schema, block):
    return avro(schema, []) + b"\x02" + bytes([2 * len(block)]) + block + b"0123456789abcdef"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"plain text", "at byte 0: it does not start as an Avro file does"),
        (avro(SCHEMA, random_rows(3))[:-1], "cut short"),
        (avro(SCHEMA, random_rows(3))[:-1] + b"x", "lacks the file's marker"),
        (with_block(record("R", n="int"), b"\x02\x02"), "bytes left after its last row"),
        (with_block(record("R", r="R"), b""), "limit of 500"),
        (
            with_block(record("R", a={"type": "array", "items": "null"}), b"\xfe" * 8 + b"\x01\0"),
            "take no bytes",
        ),
    ],
    ids=["empty", "text", "cut", "marker", "left over", "endless", "countless"],
)
def test_damage_is_named(trotter, content, cause):
    trotter.write("in", content)
    message = trotter.error(DUMP.format(""))
    assert "'in' cannot be read as Avro at byte" in message
    assert cause in message


@pytest.mark.parametrize("codec", CODECS[:3])
def test_random_damage_never_crashes(survives_damage, codec):
    survives_damage(avro(SCHEMA, random_rows(30), codec=codec, sync_interval=500), "AvroStorage()")
