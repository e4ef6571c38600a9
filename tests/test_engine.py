"""What the engine promises besides rows: messages, whole outputs, laziness and limits."""

import gzip
import os
import re
import subprocess

import pytest


def test_an_error_shows_its_place_and_the_nearest_name(trotter):
    assert trotter.error(
        "a = LOAD 'in' AS (name, age:int);\nb = FOREACH a GENERATE agee;\nDUMP b;"
    ) == (
        "script.pig:2:24: error: there is no field named agee here\n"
        "    b = FOREACH a GENERATE agee;\n"
        "                           ^~~~\n"
        "hint: Did you mean age?\n"
    )


@pytest.mark.parametrize("name", ["in", "in.gz"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_note_gives_the_first_line_and_the_count(trotter, name, ending):
    text = "".join(
        ("n/a" if i in (7001, 9000) else str(i)) + ending for i in range(1, 10_001)
    ).encode()
    trotter.write(name, gzip.compress(text) if name.endswith(".gz") else text)
    done = trotter.run(f"DUMP (LOAD '{name}' AS (n:int));", "-piece_bytes", "1000")
    assert len(done.stdout.splitlines()) == 10_000
    assert f"(2 times; the first follows): 'n/a' in the field n at {name}:7001\n" in done.stderr


def test_fields_and_rows_that_are_not_needed_are_not_parsed(trotter):
    trotter.write("in", "1\tbad\tbad\n2\t5\tbad\n")
    script = (
        "a = LOAD 'in' AS (x:int, y:int, z:int); DUMP (FOREACH (FILTER a BY x == 2) GENERATE y);"
    )
    assert trotter.lines(script, "-strict") == ["(5)"]
    assert "'bad'" in trotter.error(script, "-strict", "-t", "All")


def test_stores_share_one_scan(trotter):
    script = """a = LOAD '/dev/stdin' AS (n:int);
        total = FOREACH (GROUP a ALL) GENERATE SUM(a.n) AS n;
        STORE (FOREACH a GENERATE total.n - n) INTO 'rest';
        STORE a INTO 'copy';"""
    trotter.lines(script, stdin=None, input="1\n2\n")  # A pipe can be read only once.
    assert (trotter.stored("rest"), trotter.stored("copy")) == (["2", "1"], ["1", "2"])


def test_a_failed_store_leaves_nothing_and_spares_the_others(trotter):
    trotter.write("in", "".join(f"{i}\n" for i in range(50_000, -1, -1)))
    done = trotter.run(
        "a = LOAD 'in' AS (n:int);STORE (FOREACH a GENERATE 7 % n) INTO 'bad'; STORE a INTO 'good';"
    )
    assert done.returncode == 3 and "Nothing was stored in 'bad'" in done.stderr
    assert sorted(os.listdir(trotter.folder)) == ["good", "in", "script.pig"]
    assert len(trotter.stored("good")) == 50_001


def test_a_killed_store_shows_nothing_and_the_next_run_cleans_up(trotter):
    trotter.write("script.pig", "STORE (LOAD '/dev/stdin') INTO 'out';")
    with subprocess.Popen(
        [trotter.command, "script.pig"], cwd=trotter.folder, stdin=subprocess.PIPE
    ) as run:
        run.stdin.write(b"a row\n" * 500_000)
        run.stdin.flush()
        run.kill()
    assert len(os.listdir(trotter.folder)) == 2 and not (trotter.folder / "out").exists()
    trotter.lines("STORE (LOAD '/dev/stdin') INTO 'out';")
    assert sorted(os.listdir(trotter.folder)) == ["out", "script.pig"]


def test_a_limit_stops_reading(trotter):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        assert (
            trotter.lines("DUMP (LIMIT (LOAD '/dev/stdin') 2);", stdin=endless.stdout)
            == ["(y)"] * 2
        )


def test_a_full_standard_output_is_an_error_and_a_closed_one_is_not(trotter):
    trotter.write("in", "a\n")
    with open("/dev/full", "w") as full:
        assert "No space left" in trotter.error("DUMP (LOAD 'in');", stdout=full)
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = trotter.run("DUMP (LOAD 'in');", stdout=write_end)
    os.close(write_end)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(("kind", "bits"), [("int", 32), ("long", 64)])
def test_whole_numbers_are_worked_out_as_in_java(trotter, kind, bits):
    half = 2 ** (bits - 1)
    edges = [-half, 1 - half, -half // 3, -7, -2, -1, 1, 2, 3, 46341, half // 2, half - 2, half - 1]
    pairs = [(a, b) for a in [0, *edges] for b in edges]
    trotter.write("pairs", "".join(f"{a}\t{b}\n" for a, b in pairs))
    script = f"""p = LOAD 'pairs' AS (a:{kind}, b:{kind});
        DUMP (FOREACH p GENERATE a + b, a - b, a * b, a / b, a % b);"""
    exact = []
    for a, b in pairs:
        quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        exact.append([a + b, a - b, a * b, quotient, a - quotient * b])
    done = trotter.run(script, "-lenient")
    wrapped = [",".join(str((n + half) % (2 * half) - half) for n in row) for row in exact]
    assert done.stdout.splitlines() == [f"({row})" for row in wrapped]
    counts = [sum(not -half <= n < half for n in column) for column in zip(*exact, strict=True)]
    assert re.findall(r"(\d+) times", done.stderr) == [str(n) for n in counts if n > 1]
