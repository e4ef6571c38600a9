"""ILLUSTRATE: which rows it chooses, which it invents, and what it leaves alone."""

import gzip
import re

import pytest
from conftest import COMMAND, SANITIZED, Trotter

LOADS = """
a = LOAD 'a' AS (id:int, k:chararray, x:double, b:{(u:int)}, m:map[]);
b = LOAD 'b' AS (k:chararray, y:long);
raw = LOAD 'b';
"""


@pytest.fixture(params=[COMMAND, SANITIZED], ids=["plain", "sanitized"])
def trotter(tmp_path, request):
    trotter = Trotter(tmp_path, request.param)
    rows = (f"{i}\tk{i % 300}\t{i % 7}.5\t{{({i % 3}),(5)}}\t[c#v{i % 2}]\n" for i in range(1000))
    trotter.write("a", "".join(rows))
    trotter.write("b", "".join(f"k{i // 2 + 290}\t{i // 2}\n" for i in range(40)))
    return trotter


class Table:
    """The rows under one step, as lists of texts."""

    def __init__(self, lines):
        self.remarks = [line.strip() for line in lines if re.fullmatch(r"  \([a-z]+ .*\)", line)]
        lines = lines[: len(lines) - len(self.remarks)]
        cells = [[cell.strip() for cell in line[2:].split(" | ")] for line in lines]
        self.headings, self.rows = cells[:1] and cells[0], cells[2:]
        self.invented = [row for row, line in zip(self.rows, lines[2:]) if line[0] == "*"]
        self.real = [row for row, line in zip(self.rows, lines[2:]) if line[0] != "*"]


def illustrate(trotter, script, *flags, **options):
    text = "\n".join(trotter.lines(LOADS + script + "\nILLUSTRATE r", *flags, **options))
    blocks = [block.splitlines() for block in text.split("\n\n")]
    return {block[0].split(" = ")[0]: Table(block[1:]) for block in blocks if " = " in block[0]}


def as_file(table):
    return "".join("\t".join(row).replace("null", "") + "\n" for row in table.rows)


@pytest.mark.parametrize(
    "script",
    [
        "r = FILTER a BY id > 990;",
        "r = FOREACH a GENERATE id * 2, FLATTEN(b), FLATTEN(m);",
        "g = GROUP a BY k; r = FOREACH g { o = ORDER a BY id DESC; l = LIMIT o 1; GENERATE l.id; }",
        "r = COGROUP b BY y, raw BY (long)$1;",
        "r = JOIN a BY k, b BY k;",
        "r = JOIN a BY k FULL, b BY k;",
        "r = JOIN a BY k, b BY k, raw BY $0 USING 'replicated';",
        "r = CROSS a, b;",
        "r = UNION b, raw;",
        "r = UNION ONSCHEMA a, b;",
        "r = DISTINCT b;",
        "o = ORDER a BY x DESC, id PARALLEL 3; r = LIMIT o 2;",
        "r = RANK b BY y DESC;",
        "r = RANK raw;",
        "r = CUBE b BY ROLLUP(k);",
        "SPLIT a INTO s IF id < 500, r OTHERWISE;",
        "ASSERT b BY y >= 0; r = FOREACH b GENERATE y;",
        "r = STREAM b THROUGH `tr k K`;",
        "t = FOREACH (GROUP b ALL) GENERATE MAX(b.y) AS y; r = FILTER b BY y == t.y;",
        "n = LIMIT (FILTER a BY id == 3) 1; r = LIMIT b n.id;",
        "r = SELECT a.k, SUM(y) FROM a JOIN b ON a.k = b.k GROUP BY a.k HAVING COUNT(*) > 1;",
        "r = SELECT COUNT(*) FROM b;",
        "r = SELECT 1 + 1;",
    ],
)
def test_the_result_is_what_a_run_on_the_examples_gives(trotter, script):
    tables = illustrate(trotter, script)
    assert all(table.rows and not table.invented for table in tables.values())
    inputs = {name: tables[name] for name in ("a", "b", "raw") if name in tables}
    for name, table in inputs.items():
        lines = (trotter.folder / name.replace("raw", "b")).read_text().splitlines()
        assert set(as_file(table).splitlines()) <= set(lines) and not table.remarks
        trotter.write("few_" + name, as_file(table))
    loads = re.sub(r"(\w+) = LOAD '\w+'", r"\1 = LOAD 'few_\1'", LOADS)
    lines = trotter.lines(loads + script + "STORE r INTO '-';")
    assert sorted(lines) == sorted(as_file(tables["r"]).splitlines())


def test_filters_keep_and_drop_joins_match_and_groups_gather(trotter):
    tables = illustrate(
        trotter,
        """f = FILTER a BY id > 600 AND m#'c' == 'v1'; j = JOIN f BY k LEFT, b BY k;
           r = GROUP j BY f::k;""",
    )
    assert 0 < len(tables["f"].rows) < len(tables["a"].rows) <= 4
    assert {row[-1] == "null" for row in tables["j"].rows} == {True, False}
    assert len(tables["r"].rows) < len(tables["j"].rows)
    assert not any(table.invented for table in tables.values())


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("id > 5000", lambda row: int(row[0]) > 5000),
        ("-5 > id AND k == 'new'", lambda row: int(row[0]) < -5 and row[1] == "new"),
        ("x > 0.1 AND x < 0.2", lambda row: 0.1 < float(row[2]) < 0.2),
        ("id / 10 > 500", lambda row: int(row[0]) >= 5010),
        ("k IS NULL", lambda row: row[1] == "null"),
        ("k IN ('p', 'q')", lambda row: row[1] in "pq"),
        ("k MATCHES 'w+\\\\.[a-c]{2}.*'", lambda row: re.fullmatch(r"w+\.[a-c]{2}.*", row[1])),
        ("STARTSWITH(k, 'zz')", lambda row: row[1].startswith("zz")),
        ("m#'other' == 'z'", lambda row: "other#z" in row[4]),
        ("NOT (id >= 0)", lambda row: int(row[0]) < 0),
        ("MAX(b.u) > 70", lambda row: int(row[3][2:-2]) > 70),
    ],
)
def test_a_row_is_invented_for_a_filter_that_keeps_none(trotter, condition, holds):
    tables = illustrate(trotter, f"r = FILTER a BY {condition};")
    (row,) = tables["a"].invented
    assert holds(row) and tables["a"].real
    assert tables["r"].rows == tables["r"].invented == [row]


def test_a_row_is_invented_for_a_filter_that_drops_none(trotter):
    tables = illustrate(trotter, "r = FILTER raw BY $1 >= 0;")
    assert [row[1] for row in tables["raw"].invented] == ["-1"]
    assert tables["r"].rows == tables["raw"].real


def test_a_partner_is_invented_and_followed_through_later_steps(trotter):
    trotter.write("b", "other\t1\n")
    tables = illustrate(
        trotter,
        """c = FOREACH b GENERATE y, k AS key; j = JOIN a BY k, c BY key;
           f = FILTER j BY y == 77; g = GROUP f BY key; r = FILTER g BY COUNT(f) > 2;""",
    )
    assert all(row[1] == row[-1] for row in tables["j"].invented) and not tables["j"].real
    assert tables["r"].invented and {row[-2] for row in tables["f"].invented} == {"77"}


def test_an_empty_input_gets_a_row_and_an_impossible_filter_none(trotter):
    trotter.write("b", "")
    tables = illustrate(trotter, "c = FOREACH raw GENERATE $2; r = FILTER c BY 1 == 2;")
    assert tables["raw"].invented == [["1", "1", "1"]]
    assert tables["r"].remarks == ["(no example was found)"]


def test_a_sample_shows_rows_of_its_own_input(trotter):
    tables = illustrate(trotter, "r = SAMPLE a 0.5;")
    assert tables["r"].rows and all(row in tables["a"].real for row in tables["r"].rows)


def test_tables_are_aligned_and_data_cannot_drive_the_terminal(trotter):
    trotter.write("b", "世界\t5\n".encode() + b"\x1b[2J\xff" + b"z" * 99 + b"\t\n")
    assert trotter.lines(LOADS + "\\i b") == [
        "b = LOAD 'b'",
        f"  {'k':60} |    y",
        f"  {'-' * 60}-+-----",
        f"  世界{'':56} |    5",
        f"  \\x1b[2J\\xff{'z' * 46}... | null",
    ]


@pytest.mark.parametrize("loader", ["PigStorage", "CSVExcelStorage"])
def test_a_large_input_is_sampled(trotter, loader):
    early, late = "early,1\n" * 3_000_000, "late,2\n" * 200_000
    trotter.write("large", early + late)
    script = f"l = LOAD 'large' USING {loader}(',') AS (k, n); r = FILTER l BY k == 'late';"
    tables = illustrate(trotter, script)
    (remark,) = tables["l"].remarks
    assert int(re.search(r"sample of (\d+) rows", remark)[1]) <= 1 << 17
    # Records that may span lines can only be read from the start.
    assert tables["r"].rows[0] == ["late", "2" if loader == "PigStorage" else "1"]


def test_many_small_and_compressed_files_are_all_read(trotter):
    for i in range(100):
        trotter.write(f"parts/{i:03}.gz", gzip.compress(b"%d\n" % i))
    tables = illustrate(trotter, "p = LOAD 'parts' AS (n:int); r = FILTER p BY n == 99;")
    assert tables["r"].real == [["99"]]


def test_standard_input_is_left_for_the_script(trotter):
    script = "s = LOAD '-' AS (n:int); ILLUSTRATE s; DUMP s;"
    lines = trotter.lines(script, stdin=None, input="7\n8\n")
    assert lines[-2:] == ["(7)", "(8)"] and "* 1" in lines


def test_kept_rows_are_an_input(trotter):
    script = """c = FOREACH (GROUP b BY k) GENERATE group AS k, SUM(b.y) AS y;
                t = FOREACH (GROUP c ALL) GENERATE COUNT(c) AS n;
                IF t.n > 0 { r = FILTER c BY y == 38; }"""
    tables = illustrate(trotter, script)
    assert tables["r"].real == [["k309", "38"]] and "b" not in tables


def test_a_script_stores_nothing(trotter):
    trotter.write("inner.pig", LOADS + "r = FILTER b BY y == $y; STORE r INTO 'out';")
    lines = trotter.lines("ILLUSTRATE -script inner.pig -param y=19")
    assert lines[-1] == "  k309 | 19" and not (trotter.folder / "out").exists()


def test_it_reads_what_the_script_has_stored(trotter):
    tables = illustrate(trotter, "STORE b INTO 'out'; r = LOAD 'out';")
    assert tables["r"].real == [["k290", "0"]] * 2


def test_failures_are_reported(trotter):
    assert "too small" in trotter.error(LOADS + "ASSERT b BY y > 0, 'too small'; ILLUSTRATE b")
    lines = trotter.lines(LOADS + "ASSERT b BY y < 9, 'too large'; ILLUSTRATE b")
    assert lines[-1].startswith("The search stopped early") and "too large" in lines[-1]
    assert "ILLUSTRATE takes" in trotter.error(LOADS + "ILLUSTRATE -dot b")


def test_a_vast_product_is_cut_short(trotter):
    script = "c = CROSS a, b, raw; r = FILTER c BY $0 == 999;"
    assert illustrate(trotter, script)["r"].invented[0][0] == "999"
