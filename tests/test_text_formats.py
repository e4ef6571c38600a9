"""Text formats and compression, against independent readers and writers, and on damaged files."""

import bz2
import csv
import gzip
import io
import os
import random
import struct
import subprocess
import zlib

import pytest
from conftest import SANITIZED, Trotter

SEED = int(os.environ.get("SEED", 1))
TINY = ("-batch_rows", "3", "-piece_bytes", "16", "-threads", "3")
SMALL = ("-piece_bytes", "700", "-threads", "3")
ROWS = [f"{i}\tname {i * 7919 % 1000}" for i in range(40_000)]
TEXT = "".join(f"{row}\n" for row in ROWS).encode()


def random_rows(draw, signs, count):
    def value():
        return "".join(draw.choices(signs, k=draw.choice([0, 1, 2, 5, 70])))

    return [[str(i), value(), value()] for i in range(count)]


def written(rows, **options):
    out = io.StringIO(newline="")
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def stored_csv(trotter, name="out"):
    with (trotter.folder / name / "part-m-00000").open(newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("flags", [(), TINY, SMALL], ids=["whole", "tiny", "small"])
@pytest.mark.parametrize("name", ["in.csv", "in.csv.gz"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_csv_keeps_every_value(trotter, flags, name, quoting):
    rows = [["id", "a", "b"], *random_rows(random.Random(SEED), 'xxxé ,"\n\r', 500)]
    text = written(rows, quoting=quoting).encode()
    trotter.write(name, gzip.compress(text) if name.endswith(".gz") else text)
    done = trotter.run(f"a = LOAD '{name}' USING Csv(); STORE a INTO 'out' USING Csv();", *flags)
    assert (done.returncode, done.stderr) == (0, "")
    assert stored_csv(trotter) == rows


@pytest.mark.parametrize("flags", [(), TINY, SMALL], ids=["whole", "tiny", "small"])
def test_csv_takes_stray_quotes_as_python_does(trotter, flags):
    draw = random.Random(SEED)
    values = ['5" pipe', 'a""b', '"x,\ny"', '"say ""hi"""', "plain", '""', 'end"']
    text = "id,a,b\n" + "".join(
        f"{i},{draw.choice(values)},{draw.choice(values)}\n" for i in range(400)
    )
    trotter.write("in.csv", text)
    trotter.lines("a = LOAD 'in.csv' USING Csv(); STORE a INTO 'out' USING Csv();", *flags)
    assert stored_csv(trotter) == list(csv.reader(io.StringIO(text)))


@pytest.mark.parametrize("flags", [(), TINY, SMALL], ids=["whole", "tiny", "small"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_excel_storage_keeps_every_value(trotter, flags, ending):
    rows = random_rows(random.Random(SEED), 'xxxé ,"\n', 500)
    trotter.write("in.csv", written(rows, lineterminator="\n").replace("\n", ending))
    using = "USING CSVExcelStorage(',', 'YES_MULTILINE')"
    trotter.lines(f"a = LOAD 'in.csv' {using}; STORE a INTO 'out' {using};", *flags)
    assert stored_csv(trotter) == rows


@pytest.mark.parametrize("flags", [(), SMALL], ids=["whole", "small"])
@pytest.mark.parametrize("later", ["plain", '"quoted"'])
@pytest.mark.parametrize("name", ["in.csv", "in.csv.gz"])
def test_an_unclosed_quote_is_named_by_its_line(trotter, flags, later, name):
    text = "Title\n\nid,a\n" + '1,"two\nlines"\n' * 500 + '2,"open\n' + f"3,{later}\n" * 5000
    trotter.write(name, gzip.compress(text.encode()) if name.endswith(".gz") else text)
    message = trotter.error(f"a = LOAD '{name}' USING Csv() AS (id, a); DUMP a;", *flags)
    assert f"never closed: '\"open' at {name}:1004" in message


def test_a_limit_ends_a_scan_of_records_that_span_pieces(trotter):
    trotter.write("in.csv", "id,a\n" + '1,"x\ny"\n' * 5000)
    script = "a = LOAD 'in.csv' USING Csv(); b = LIMIT a 9; c = FOREACH b GENERATE id; DUMP c;"
    for _ in range(20):
        assert trotter.lines(script, *TINY) == ["(1)"] * 9


def test_csv_in_a_pipeline(trotter):
    script = """a = LOAD '-' USING Csv(); b = FILTER a BY (int)Unit_Count > 1;
        STORE a INTO 'all'; STORE b INTO '-' USING Csv();"""
    text = "Name;Unit Count\n" + "a,b;2\nc;1\n" * 20_000
    lines = trotter.lines(script, stdin=None, input=text)
    assert lines == ["Name,Unit_Count"] + ['"a,b",2'] * 20_000
    assert len(trotter.stored("all")) == 40_000
    assert not (trotter.folder / "-").exists()


def test_a_pipe_is_not_read_twice(trotter):
    message = trotter.error("a = LOAD '-'; DUMP a; DUMP a;", stdin=None, input="x\n")
    assert "standard input has been read already" in message


def test_one_batch_may_use_standard_input_twice(trotter):
    script = """a = LOAD '-' AS n:int; g = GROUP a ALL; s = FOREACH g GENERATE SUM(a.n) AS total;
        b = FOREACH a GENERATE n, s.total; STORE b INTO '-';"""
    assert trotter.lines(script, stdin=None, input="1\n2\n") == ["1\t3", "2\t3"]


def test_a_stale_schema_file_does_not_stop_the_next_run(trotter):
    trotter.write("in", "1\t2\n")
    script = """rmf mid; a = LOAD 'in' AS ({0});
        STORE a INTO 'mid' USING PigStorage('\\t', '-schema');
        exec; b = LOAD 'mid' AS ({0}); DUMP b;"""
    assert trotter.lines(script.format("x")) == ["(1)"]
    assert trotter.lines(script.format("x, y")) == ["(1,2)"]


def test_multi_storage_keeps_the_order_within_each_of_many_files(trotter):
    trotter.write("in", TEXT)
    trotter.lines("a = LOAD 'in'; STORE a INTO 'out' USING MultiStorage('out', '1');", *SMALL)
    assert len(list((trotter.folder / "out").glob("name */*"))) == 1000
    assert (trotter.folder / "out/name 5/name 5-0,000").read_text().splitlines() == [
        row for row in ROWS if row.endswith(" 5")
    ]


# ---- Compression ----


def program(*arguments):
    return lambda data: (
        subprocess.run(arguments, input=data, capture_output=True, check=True).stdout
    )


def named_gzip(data):
    out = io.BytesIO()
    with gzip.GzipFile("a long name" * 20, "wb", fileobj=out, mtime=0) as file:
        file.write(data)
    return out.getvalue()


def inflate_all(data):
    plain = b""
    while data:
        member = zlib.decompressobj()
        plain, data = plain + member.decompress(data), member.unused_data
    return plain


def hadoop_blocks(literal):
    """Blocks of several chunks, each of which is one run of up to 60 literal bytes."""

    def pack(data):
        out = bytearray()
        for start in range(0, len(data), 150):
            block = data[start : start + 150]
            out += struct.pack(">I", len(block))
            for at in range(0, len(block), 60):
                chunk = literal(block[at : at + 60])
                out += struct.pack(">I", len(chunk)) + chunk
        return bytes(out)

    return pack


def snappy_literal(run):
    return bytes([len(run), (len(run) - 1) << 2]) + run


def lz4_literal(run):
    return bytes([len(run) << 4] if len(run) < 15 else [0xF0, len(run) - 15]) + run


PACKERS = [
    (".gz", named_gzip),
    (".deflate", zlib.compress),
    (".bz2", bz2.compress),
    (".zst", program("zstd")),
    (".lz4", program("lz4")),
    (".lz4", hadoop_blocks(lz4_literal)),
    (".snappy", hadoop_blocks(snappy_literal)),
]
UNPACKERS = {
    ".gz": gzip.decompress,
    ".deflate": inflate_all,
    ".bz2": bz2.decompress,
    ".zst": program("zstd", "-d"),
    ".lz4": program("lz4", "-d"),
}


@pytest.mark.parametrize(("extension", "pack"), PACKERS)
def test_files_of_several_members_are_read(trotter, extension, pack):
    trotter.write(f"in{extension}", pack(TEXT[:1001]) + pack(b"") + pack(TEXT[1001:]))
    assert trotter.lines(f"a = LOAD 'in{extension}'; STORE a INTO '-';") == ROWS


def test_gzip_headers_may_lie_across_reads(trotter):
    trotter.write("in.gz", b"".join(named_gzip(f"{row}\n".encode()) for row in ROWS[:5000]))
    assert trotter.lines("a = LOAD 'in.gz'; STORE a INTO '-';") == ROWS[:5000]


@pytest.mark.parametrize(("extension", "pack"), PACKERS)
def test_a_cut_or_plain_file_is_an_error(trotter, extension, pack):
    for content, cause in (pack(TEXT)[:-3], "is cut short"), (TEXT, "is corrupt"):
        trotter.write(f"in{extension}", content)
        assert f"'in{extension}' {cause}" in trotter.error(f"a = LOAD 'in{extension}'; DUMP a;")


@pytest.mark.parametrize("extension", UNPACKERS)
@pytest.mark.parametrize("rows", [b"", TEXT], ids=["empty", "full"])
def test_others_read_what_is_written(trotter, extension, rows):
    trotter.write("in", rows)
    trotter.lines(f"a = LOAD 'in'; STORE a INTO 'out{extension}';")
    packed = (trotter.folder / f"out{extension}/part-m-00000{extension}").read_bytes()
    assert UNPACKERS[extension](packed) == rows


@pytest.mark.parametrize(
    ("codec", "extension"),
    [("Snappy", ".snappy"), ("Lz4", ".lz4"), ("ZStandard", ".zst"), ("Default", ".deflate")],
)
def test_hadoops_codecs_are_chosen_by_name(trotter, codec, extension):
    trotter.write("in", TEXT)
    script = f"""SET output.compression.enabled true;
        SET output.compression.codec org.apache.hadoop.io.compress.{codec}Codec;
        a = LOAD 'in' AS (n, s); STORE a INTO 'mid' USING Csv(); exec;
        b = LOAD 'mid/*{extension}' USING Csv(); STORE b INTO '-';"""
    assert trotter.lines(script) == ROWS
    assert (trotter.folder / f"mid/part-m-00000{extension}").stat().st_size < len(TEXT) * 0.7


# ---- Damage ----

CSV = b'Title\r\n\r\nid,Full Name,c\r\n1,"a ""b""\nc",\xc3\xa9\r\n,,\n2, "x,y" ,5" z\n3,,""\n' * 2
XML = b'<r><!-- <aa> --><aa x="1>2">t<aa>in</aa></aa>\n<aa\ny="2"><![CDATA[</aa>]]></aa ><aa/></r>'
LOG = b'h - u [10/Oct/2023:13:55:36 -0700] "GET /a b HTTP/1.1" 200 12 "r" "a \\"b\\""\n' * 2
SCHEMA = (
    b'{"fields":[{"name":"n","type":10},{"name":"b","type":120,"schema":{"fields":'
    b'[{"name":"t","type":110,"schema":{"fields":[{"name":"m","type":100,"schema":null}]}}]}}]}'
)
READERS = [
    ("in/f", "Csv()", CSV),
    ("in/f", "Csv() AS (c, fullname:chararray, id:int)", CSV),
    ("in/f", "CSVExcelStorage(',', 'YES_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')", CSV),
    ("in/f", "CSVExcelStorage() AS (a:int, b, c)", CSV),
    ("in/f", "CSVLoader()", CSV),
    ("in/f", "PigStorage(',', '-tagFile') AS (f, a:int, b)", CSV),
    ("in/f", "XMLLoader('aa')", XML),
    ("in/f", "CombinedLogLoader()", LOG),
    ("in/f", "MyRegExLoader('(\\\\d+),(x)?(.*)')", CSV),
    ("in/f", "FixedWidthLoader('-2, 9-, 3, 4-30', 'SKIP_HEADER')", CSV),
    ("in/.pig_schema", "PigStorage()", SCHEMA),
    *((f"in/f{extension}", "PigStorage()", pack) for extension, pack in PACKERS),
]


def damaged(draw, content):
    data = bytearray(content)
    for _ in range(draw.randint(1, 4)):
        at = draw.randrange(len(data) + 1)
        signs = draw.choice([b'",\n\r <>/', content, bytes(range(256))])
        data[at : at + draw.choice([0, 1, 1, 5, 5, 1000])] = draw.choices(
            signs, k=draw.randrange(3)
        )
    return bytes(data)


@pytest.mark.parametrize(("name", "loader", "sample"), READERS, ids=range(len(READERS)))
def test_damage_gives_one_result_however_the_file_is_cut(tmp_path, name, loader, sample):
    trotter, draw = Trotter(tmp_path, SANITIZED), random.Random(SEED)
    content = sample(CSV * 3) if callable(sample) else sample
    trotter.write("in/f", "1\t{([k#v])}\n")
    script = f"a = LOAD 'in' USING {loader}; STORE a INTO '-' USING CSVExcelStorage();"
    for _ in range(int(os.environ.get("ROUNDS", 15))):
        trotter.write(name, damaged(draw, content))
        whole, cut = trotter.run(script, "-lenient"), trotter.run(script, "-lenient", *TINY)
        assert whole.returncode == cut.returncode, whole.stderr + cut.stderr
        assert 0 <= whole.returncode < 126, whole.stderr
        assert whole.returncode or whole.stdout == cut.stdout


@pytest.mark.parametrize("foot", ["Total,,3\n", ',"Grand Total:",3\n,,\nSource: sales,,\n'])
@pytest.mark.parametrize("flags", [(), ("-piece_bytes", "16")])
def test_a_total_at_the_foot_is_loaded_with_a_note(trotter, foot, flags):
    trotter.write("in.csv", "shop,item,n\na,x,1\nb,y,2\n" + foot)
    script = """a = LOAD 'in.csv' USING Csv() AS (shop, item, n:int); {}
        DUMP (FOREACH (GROUP a ALL) GENERATE SUM(a.n));"""
    for kept in "", "a = FILTER a BY n > 0;":
        done = trotter.run(script.format(kept), *flags)
        assert done.stdout == "(6)\n"
        assert "looks like a total, and was loaded as data" in done.stderr
        assert "in.csv:4" in done.stderr
    dropped = f"a = FILTER a BY SIZE({'item' if foot[0] == ',' else 'shop'}) == 1;"
    assert trotter.lines(script.format(dropped), "-strict", *flags) == ["(3)"]
