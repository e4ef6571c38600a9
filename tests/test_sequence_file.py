"""SequenceFileLoader on files in each of Hadoop's three layouts."""

import struct
import zlib

import pytest

DUMP = "a = LOAD 'in' USING org.apache.pig.piggybank.storage.SequenceFileLoader(); DUMP a;"
MARKER = b"0123456789abcdef"
SYNC = b"\xff" * 4 + MARKER
LAYOUTS = ["plain", "record", "block"]


def variable(number):
    if -112 <= number < 128:
        return number.to_bytes(1, signed=True)
    magnitude = max(number, ~number)
    size = (magnitude.bit_length() + 7) // 8
    return bytes([(136 if number < 0 else 144) - size]) + magnitude.to_bytes(size)


def sized(content):
    return variable(len(content)) + content


def sequence_file(key_class, value_class, pairs, layout="plain"):
    out = b"SEQ\6"
    for name in key_class, value_class:
        out += sized(f"org.apache.hadoop.io.{name}".encode())
    out += bytes([layout != "plain", layout == "block"])
    if layout != "plain":
        out += sized(b"org.apache.hadoop.io.compress.DefaultCodec")
    out += struct.pack(">i", 1) + sized(b"made") + sized(b"here") + MARKER
    for start in range(0, len(pairs), 7):
        group = pairs[start : start + 7]
        out += SYNC
        if layout == "block":
            out += variable(len(group))
            for column in zip(*group, strict=True):
                out += sized(zlib.compress(b"".join(variable(len(item)) for item in column)))
                out += sized(zlib.compress(b"".join(column)))
            continue
        for key, value in group:
            stored = zlib.compress(value) if layout == "record" else value
            out += struct.pack(">ii", len(key) + len(stored), len(key)) + key + stored
    return out


def numbered(count, layout):
    pairs = [(struct.pack(">q", -i), sized("é".encode() * (i % 200))) for i in range(count)]
    return sequence_file("LongWritable", "Text", pairs, layout)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout(trotter, layout):
    trotter.write("in", numbered(1000, layout))
    assert trotter.lines(DUMP, "-threads", "3", "-piece_bytes", "999", "-batch_rows", "5") == [
        f"({-i},{'é' * (i % 200)})" for i in range(1000)
    ]


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("NullWritable", b"", ""),
        ("BooleanWritable", b"\1", "true"),
        ("ByteWritable", b"\xfe", "-2"),
        ("IntWritable", struct.pack(">i", -70000), "-70000"),
        ("VLongWritable", variable(-(2**40)), str(-(2**40))),
        ("FloatWritable", struct.pack(">f", -1.5), "-1.5"),
        ("DoubleWritable", struct.pack(">d", 0.1), "0.1"),
        ("BytesWritable", b"\0\0\0\2ab", "ab"),
    ],
)
def test_each_class(trotter, name, content, shown):
    trotter.write("in", sequence_file("Text", name, [(sized(b"k"), content)]))
    assert trotter.lines(DUMP) == [f"(k,{shown})"]


def test_an_unknown_class_fails_only_if_it_is_used(trotter):
    trotter.write("in", sequence_file("MapWritable", "IntWritable", [(b"?", b"\0\0\0\7")]))
    assert "class org.apache.hadoop.io.MapWritable" in trotter.error(DUMP)
    assert trotter.lines(
        "a = LOAD 'in' USING SequenceFileLoader() AS (k, v:long); DUMP (FOREACH a GENERATE v);"
    ) == ["(7)"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_damage_never_crashes(survives_damage, layout):
    survives_damage(numbered(10, layout), "SequenceFileLoader()", 100)
