"""What a script shows on a terminal: DUMP as a table, progress, and a line for each output."""

import re
import time

import pexpect
import pytest
from conftest import COMMAND, SANITIZED

# It cannot end until the test has seen what it waits for.
HELD = "`sh -c 'cat; while [ ! -e go ]; do sleep 0.02; done'`"


@pytest.fixture
def start(trotter):
    def spawn(script, rest="", columns=80):
        trotter.write("script.pig", script)
        return pexpect.spawn(
            "sh",
            [
                "-c",
                f'exec "$0" script.pig {rest}',
                str(SANITIZED if SANITIZED.exists() else COMMAND),
            ],
            cwd=trotter.folder,
            encoding="utf-8",
            timeout=120,
            dimensions=(24, columns),
        )

    trotter.write("people", "ann\t3\nbob\t15\n")
    return spawn


def screen(written):
    """The lines that are left once carriage returns have had their effect."""
    lines = []
    for line in written.split("\n"):
        shown = ""
        for stroke in line.split("\r"):
            shown = stroke + shown[len(stroke) :]
        lines.append(shown.rstrip())
    return lines[:-1] if not lines[-1] else lines


def table(start, script, rest="", **options):
    return screen(start(script, f"{rest} 2>errors", **options).read())


def test_dump_is_an_aligned_table(trotter, start):
    trotter.write("in", "日本語\t7\t{(1),(2)}\t[k#v]\ne\u0301\t1234\t\t[]\n")
    script = "a = LOAD 'in' AS (word:chararray, n:int, b:{(i:int)}, m:[]); DUMP a;"
    assert table(start, script + "DUMP (FILTER a BY n < 0);") == [
        "  word   |    n | b         | m",
        "  -------+------+-----------+------",
        "  日本語 |    7 | {(1),(2)} | [k#v]",
        "  e\u0301      | 1234 | null      | []",
        "",
        "  word | n | b | m",
        "  -----+---+---+--",
        "  (no rows)",
        "",
    ]


def test_data_cannot_drive_the_terminal(trotter, start):
    trotter.write("in", b"\x1b[2J\x07\t\xc2\x9b\xff\xe2\x80\xae\x00\n")
    shown = table(start, "DUMP (LOAD 'in' USING TextLoader());")
    assert shown[2] == r"  \x1b[2J\x07\t\xc2\x9b\xff\xe2\x80\xae\x00"


def test_a_value_wider_than_the_terminal_is_whole_and_widens_nothing(trotter, start):
    trotter.write("in", f"a\tb\n{'x' * 50}\tc\nd\te\t{'y' * 25}\n")
    assert table(start, "DUMP (LOAD 'in');", columns=30) == [
        "  $0 | $1 | $2",
        "  ---+----+-------------------",
        "  a  | b",
        f"  {'x' * 50} | c",
        f"  d  | e  | {'y' * 25}",
        "",
    ]


def test_a_long_table_repeats_its_headings_only_where_a_column_grows(trotter, start):
    trotter.write("in", "".join(f"{n}\n" for n in range(12000)))
    shown = table(start, "DUMP (LOAD 'in' AS (n:int));", "-piece_bytes 1k -threads 3")
    assert [int(line) for line in shown if line.strip().isdigit()] == list(range(12000))
    for line in shown:
        if line.endswith("n"):
            width = len(line)
        assert len(line) in (0, width)
    assert sum(line.endswith("n") for line in shown) <= 5


def test_an_endless_table_is_printed_as_it_comes(start):
    child = start("DUMP (STREAM (LOAD 'people') THROUGH `yes`);")
    child.expect_exact("  y\r\n" * 100)
    child.close(force=True)


def test_the_rows_before_a_failure_are_shown(trotter, start):
    trotter.write("in", "1\n" * 20 + "2000000000\n")
    script = "DUMP (FOREACH (LOAD 'in' AS (n:int)) GENERATE 2 * n AS twice);"
    assert table(start, script, "-piece_bytes 8 -threads 1")[:3] == [
        "  twice",
        "  -----",
        "      2",
    ]
    assert "overflow" in (trotter.folder / "errors").read_text()


def test_a_pipe_and_a_store_keep_their_formats(start):
    assert table(start, "DUMP (LOAD 'people');", "2>errors | cat") == ["(ann,3)", "(bob,15)"]
    assert table(start, "STORE (LOAD 'people') INTO '-';") == ["ann\t3", "bob\t15"]


def test_a_long_run_shows_progress_and_ends_with_its_outputs(trotter, start):
    script = f"""
        a = LOAD 'people' AS (name:chararray, n:int);
        STORE a INTO 'early';
        DUMP a;
        held = STREAM a THROUGH {HELD};
        STORE held INTO 'late\x1b';
        STORE (FOREACH a GENERATE n * 2000000000) INTO 'bad';"""
    child = start(script, "> rows", columns=200)
    child.expect(r"\r\d+\.\d s  run 3, stage 2 of 2  streaming held")
    trotter.write("go", "")
    shown = screen(child.before + child.after + child.read())
    assert "error: overflow" in shown[0] and shown[0].startswith("script.pig")
    assert [re.sub(r" after [\d.]+ (s|ms|µs)\.$", "", line) for line in shown[-4:]] == [
        "Stored 2 rows in 'early'",
        "Printed 2 rows of a",
        r"Stored 2 rows in 'late\x1b'",
        "Failed, and stored nothing in 'bad'",
    ]
    assert (trotter.folder / "rows").read_text() == "(ann,3)\n(bob,15)\n"


def test_progress_fits_the_terminal_and_comes_to_a_run_that_never_waits(trotter, start):
    trotter.write("n", "1\n" * 2000)
    loads = ", ".join(f"(LOAD 'n' AS ({name}:int))" for name in "abcd")
    child = start(f"DUMP (FILTER (CROSS {loads}) BY a + b + c + d == 0);", columns=30)
    child.expect(r"\r(\d+\.\d s  stage [^\r]*)\r")
    child.close(force=True)
    assert len(child.match[1]) < 30


def test_a_loop_of_short_runs_shows_progress(start):
    count = "a = FOREACH (GROUP a ALL) GENERATE COUNT(a) AS n;"
    child = start(f"a = LOAD 'people'; {count} WHILE (a.n > 0) {{ {count * 10} }}")
    child.expect(r"\r\d+\.\d s  run \d+, stage")
    child.close(force=True)


def test_a_slow_run_says_nothing_into_a_file(trotter, start):
    script = "DUMP (STREAM (LOAD 'people') THROUGH `sh -c 'sleep 1.2; cat'`);"
    assert table(start, script)[2:] == ["  ann | 3", "  bob | 15", ""]
    assert (trotter.folder / "errors").read_text() == ""


def test_a_small_script_starts_no_thread(trotter):
    trotter.write("people", "ann\n")
    trotter.write("script.pig", "DUMP (LOAD 'people');\nsh ls /proc/\\$PPID/task")
    began = time.monotonic()
    shown = screen(pexpect.run(f"{COMMAND} script.pig", cwd=trotter.folder, encoding="utf-8"))
    if time.monotonic() - began > 0.1:
        pytest.skip("the machine is so busy that the script may not have counted as small")
    assert len(shown[-1].split()) == 1 and shown[-1].strip().isdigit()
