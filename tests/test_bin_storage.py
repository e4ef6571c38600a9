"""BinStorage against bytes that Apache Pig 0.18 wrote, and against damaged files."""

import pytest

FIELDS = """i:int, bi:biginteger, bd:bigdecimal, s:chararray, t:datetime, u:(n:long, f:boolean),
    b:{(x:float)}, m:map[int], r, mt:map[(x:int, y:int)]"""
LINE = (
    "1\t-12345678901234567890\t-1.50\té😀\t2024-03-05T01:02:03.000+02:00\t(3,true)\t"
    "{(0.1),(2.0)}\t[k#4]\traw\t[a#(1,2)]"
)
FROM_PIG = bytes.fromhex(
    "0102036e0000000a0a000000014100000009ff54ab567314e0f52e46000000052d312e3530370006"
    "c3a9f09f98801e0000018e0bb3e5f800786e000000020f0000000000000003050178000000000000"
    "00026e00000001143dcccccd6e00000001144000000064000000013700016b0a0000000432000000"
    "037261776400000001370001616e000000020a000000010a00000002"
)
DUMP = "a = LOAD 'in' USING BinStorage(); DUMP a;"
ROW = b"\x01\x02\x03n\x00\x00\x00\x01"


def test_writes_the_bytes_that_pig_writes(trotter):
    trotter.write("in", LINE)
    trotter.lines(f"a = LOAD 'in' AS ({FIELDS}); STORE a INTO 'out' USING BinStorage();")
    assert (trotter.folder / "out/part-m-00000").read_bytes() == FROM_PIG


def test_reads_what_pig_writes(trotter):
    trotter.write("in", FROM_PIG * 2)
    assert trotter.lines(DUMP) == ["(" + LINE.replace("\t", ",") + ")"] * 2


@pytest.mark.parametrize("extension", ["", ".gz"])
def test_long_text_and_text_that_looks_like_a_row_survive(trotter, extension):
    lines = ["x" * 65534, "y" * 65535, *[ROW.decode() + str(i) for i in range(3000)]]
    trotter.write("in", "\n".join(lines))
    trotter.lines(
        f"""a = LOAD 'in' AS (s:chararray); STORE a INTO 'mid{extension}' USING BinStorage();
        b = LOAD 'mid{extension}' USING BinStorage(); STORE b INTO 'out';""",
        *("-piece_bytes", "100", "-threads", "3"),
    )
    assert trotter.stored("out") == lines


def test_bigintegers_are_twos_complement(trotter):
    numbers = [
        sign * 2**bits + step
        for bits in (0, 7, 8, 63, 64, 71)
        for sign in (1, -1)
        for step in (-1, 0)
    ]
    trotter.write("numbers", "\n".join(map(str, numbers)))
    trotter.lines("a = LOAD 'numbers' AS (n:biginteger); STORE a INTO 'in' USING BinStorage();")
    sizes = [max(n, ~n).bit_length() // 8 + 1 for n in numbers]
    assert (trotter.folder / "in/part-m-00000").read_bytes() == b"".join(
        ROW + b"A" + size.to_bytes(4) + n.to_bytes(size, signed=True)
        for n, size in zip(numbers, sizes, strict=True)
    )
    assert trotter.lines(DUMP) == [f"({n})" for n in numbers]


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        (FROM_PIG[:-1], "at byte 148: what starts there runs past the end"),
        (b"plain text", "at byte 148: a row should start there"),
        (ROW + b"x\x7f" + b"\xff" * 7, "cut short or corrupt"),
        (ROW + b"\x63", "unknown type"),
        (ROW + b"n\x00\x00\x00\x01" * 10_000, "limit of 500"),
    ],
    ids=["cut", "text", "huge", "type", "deep"],
)
def test_damage_is_named(trotter, tail, cause):
    trotter.write("in", FROM_PIG + tail)
    message = trotter.error(DUMP)
    assert "'in' cannot be read as BinStorage" in message
    assert cause in message


def test_random_damage_never_crashes(survives_damage):
    survives_damage(FROM_PIG * 3, "BinStorage()")
