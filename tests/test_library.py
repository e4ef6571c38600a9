"""libtrotter, through the Python module. pyarrow checks its arrays."""

import gc
import importlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow
import pytest


@pytest.fixture
def module(module_folder, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(module_folder)
    monkeypatch.chdir(tmp_path)
    return importlib.import_module("trotter")


def numbers(count):
    Path("numbers").write_text("".join(f"{i}\n" for i in range(count)))
    return "a = LOAD 'numbers' AS (n:long);"


def table(relation):
    whole = pyarrow.table(relation)
    whole.validate(full=True)
    return whole


def test_every_type(module):
    Path("in").write_text(
        "true\t1\t2\t0.5\t1.25\t123456789012345678901234567890\t1.50\t2024-02-29T12:00:00.123+01:00"
        "\traw\tté\t[k#1,k#2,e#]\t(1,(x))\t{(1,{(a),(b)}),(2,{})}\t(p,q)\n" + "\t" * 13 + "\n"
    )
    script = """
        a = LOAD 'in' AS (b:boolean, i:int, l:long, f:float, d:double, bi:biginteger, bd:bigdecimal,
            t:datetime, raw, c:chararray, m:map[int], tu:(x:int, y:(z:chararray)),
            ba:{(x:int, inner_bag:{(s:chararray)})}, open:tuple());
        b = FOREACH a GENERATE *, null;"""
    instant = datetime(2024, 2, 29, 11, 0, 0, 123000, timezone.utc)
    simple = (True, 1, 2, 0.5, 1.25, 123456789012345678901234567890, Decimal("1.50"), instant)
    nested = ({"k": 2, "e": None}, (1, ("x",)), [(1, [("a",), ("b",)]), (2, [])], (b"p", b"q"))
    assert module.rows(script, "b") == [(*simple, b"raw", "té", *nested, None), (None,) * 15]
    first, second = table(module.read(script, "b")).to_pylist()
    assert (first["t"], first["bd"], first["tu"]) == (instant, "1.50", {"x": 1, "y": {"z": "x"}})
    assert first["ba"][1] == {"x": 2, "inner_bag": []} and dict(first["m"]) == nested[0]
    assert set(second.values()) == {None} and "$14" in second


def test_rows_without_a_schema(module):
    Path("in").write_text("a\tb\nc\n")
    assert module.rows("a = LOAD 'in';", "a") == [(b"a", b"b"), (b"c",)]
    assert table(module.read("a = LOAD 'in';", "a")).to_pydict() == {"*": [[b"a", b"b"], [b"c"]]}


def test_no_rows_still_have_columns(module):
    script = numbers(3) + "b = FILTER a BY n < 0;"
    assert module.read(script, "b").columns == ["n"]
    assert table(module.read(script, "b")).to_pydict() == {"n": []}


def test_strings_are_utf8(module, capfd):
    Path("in").write_bytes(b"a\xffb\0c\n")
    script = "a = LOAD 'in' AS (s:chararray);"
    assert table(module.read(script, "a")).to_pydict() == {"s": ["a\ufffdb\0c"]}
    assert "given to Arrow as U+FFFD" in capfd.readouterr().err


def test_parameters_files_and_options(module):
    Path("job.pig").write_text(
        numbers(9) + "b = FILTER a BY n > $least; c = FOREACH b GENERATE 9/(n-8);"
    )
    assert module.rows(Path("job.pig"), "c", {"least": 6}) == [(-9,), (None,)]
    with pytest.raises(module.Error, match="job.pig:1:.*division by zero"):
        module.rows(Path("job.pig"), "c", {"least": 6}, module.Options(strict=True))
    assert module.run("SET x;", options=module.Options({"x": "y=z"})) == "x=y=z\n"
    assert module.run("SET x '$v'; SET x;", {"v": "`echo $no`"}) == "x=`echo $no`\n"


@pytest.mark.parametrize(
    "script, relation, code, message",
    [
        ("a = LOAD 'numbers'; STORE a INTO 'out';", "b", 6, "relation:1:1: error: .* b"),
        ("a = LOAD 'absent';", "a", 6, "absent"),
        ("a = LOAD '$x';", "a", 5, r"\bx\b"),
        (Path("absent.pig"), "a", 5, "absent.pig"),
        (
            "a = LOAD 'numbers'; b = STREAM a THROUGH `false`; STORE b INTO 'out';",
            "a",
            2,
            "Nothing",
        ),
        ("a = LOAD 'numbers'; b = STREAM a THROUGH `cat - absent`;", "b", 6, "status 1"),
    ],
)
def test_failures(module, capfd, script, relation, code, message):
    numbers(3)
    with pytest.raises(module.Error, match=message) as caught:
        module.rows(script, relation)
    assert caught.value.code == code
    assert not Path("out").exists() and capfd.readouterr() == ("", "")


def test_a_late_failure_reaches_an_arrow_reader(module):
    with pytest.raises(OSError, match="status 1"):
        table(module.read(numbers(9) + "b = STREAM a THROUGH `cat - absent` AS (n:int);", "b"))


def test_printing_goes_only_where_it_is_asked_for(module, capfd):
    script = numbers(2) + "DUMP a; DESCRIBE a; sh echo hello;"
    assert module.run(script) == "(0)\n(1)\na: {n: long}\nhello\n"
    assert module.rows(script, "a") == [(0,), (1,)]
    assert capfd.readouterr() == ("", "")


def test_rows_stream_in_order_and_outlive_the_job(module):
    script = (
        numbers(3000)
        + "b = LOAD 'numbers' AS (n:long); c = CROSS a, b, (FOREACH a GENERATE n AS m);"
    )
    reader = pyarrow.RecordBatchReader.from_stream(module.read(script, "c"))
    first = reader.read_next_batch().column(0)  # of 27,000,000,000 rows
    del reader
    gc.collect()
    assert len(first) and max(first.to_pylist()) < 3000
    whole = table(module.read(numbers(300_000), "a", options=module.Options(threads=3)))
    assert whole["n"].to_pylist() == list(range(300_000))


def test_rows_are_read_once(module):
    relation = module.read(numbers(2), "a")
    assert relation.rows() == [(0,), (1,)]
    with pytest.raises(ValueError, match="read already"):
        relation.rows()


def test_duckdb_joins_two_jobs(module):
    script, database = numbers(200_000), duckdb.connect()
    for name in "xy":
        database.register(name, module.read(script, "a"))
    assert database.sql("SELECT count(*) FROM x JOIN y USING (n)").fetchall() == [(200_000,)]


def test_jobs_run_side_by_side_and_leave_nothing_open(module):
    script = numbers(1000) + "b = FOREACH (GROUP a ALL) GENERATE SUM(a.n) + $i; DUMP b;"
    module.run(script, {"i": 0})
    gc.collect()
    before = len(os.listdir("/proc/self/fd"))
    with ThreadPoolExecutor(4) as threads:
        printed = list(threads.map(lambda i: module.run(script, {"i": i}), range(40)))
    assert printed == [f"({499500 + i})\n" for i in range(40)]
    assert len(os.listdir("/proc/self/fd")) <= before


def program(module_folder, text, **options):
    return subprocess.Popen(
        [sys.executable, "-c", f"import signal, trotter\n{text}"],
        env={**os.environ, "PYTHONPATH": str(module_folder)},
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def test_signals_stay_the_programs_own(module, module_folder):
    script = (
        numbers(300_000)
        + """
        b = FOREACH (STREAM a THROUGH `head -1` AS (n:int)) GENERATE next(n);
        c = STREAM b THROUGH `grep SigBlk /proc/self/status`;
        DUMP b; DUMP c;
#C
int next(int n) { return n + 1; }
#ENDC
"""
    )
    text = f"""
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
def caught(): # but for the real-time ones, which the C library uses
    return int(open("/proc/self/status").read().split("SigCgt:")[1].split()[0], 16) % 2**31
before = caught()
assert trotter.run({script!r}) == "(1)\\n(SigBlk:,0000000000000000)\\n"
assert caught() == before"""
    with program(module_folder, text) as process:
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_ctrl_c_cancels_the_job(module, module_folder):
    started, waiter = Path("started").resolve(), Path("waiter").resolve()
    waiter.write_text(f"touch {started}; sleep 600")
    script = numbers(3) + f"STORE (STREAM a THROUGH `sh {waiter}`) INTO 'out'; mkdir later"
    with program(module_folder, f"trotter.run({script!r})") as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert sorted(os.listdir()) == ["numbers", "started", "waiter"]
