"""STREAM at sizes, and with failures, that the conformance cases do not reach."""

import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ROOT

ROWS, KEYS = 1_000_000, 150_000  # more keys than an aggregation sorts unasked
TINY = ("-batch_rows", "7", "-piece_bytes", "512", "-threads", "3")
SPILLING = ("-memory", "8000000", "-threads", "3")

# Dies unless the rows keep the promises named in its arguments. Reports on its copy in one line.
CHECK = r"""
my %promised = map { $_ => 1 } @ARGV;
my ($rows, $sum, $groups, $first, $key, $value) = (0, 0, 0);
while (<STDIN>) {
    my ($k, $v) = split;
    if (!$rows || $k != $key) {
        die "key $k after $key\n" if $promised{grouped} && $rows && $k < $key;
        $groups++;
    } elsif ($promised{sorted} && $v < $value) {
        die "value $v after $value\n";
    }
    $first = $k unless $rows++;
    $sum += $v;
    ($key, $value) = ($k, $v);
}
print join("\t", $rows, $sum, $groups, $first, $key), "\n";
"""


@pytest.fixture(scope="module")
def million(tmp_path_factory):
    values = list(range(ROWS))
    random.Random(1).shuffle(values)
    path = tmp_path_factory.mktemp("stream") / "million.tsv"
    path.write_text("".join(f"{v % KEYS}\t{v}\n" for v in values))
    return f"a = LOAD '{path}' AS (k:int, v:long);"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Enough for three copies before a shuffle."""
    path = tmp_path_factory.mktemp("stream") / "large.tsv"
    path.write_text("".join(f"{i}\t{'x' * 1000}\n" for i in range(101_000)))
    return path


def numbers(trotter, count):
    trotter.write("in", "".join(f"{i}\n" for i in range(count)))
    return "a = LOAD 'in' AS (n:int);"


def check_copies(trotter, script, promises, *flags):
    trotter.write("check.pl", CHECK)
    trotter.lines(
        f"{script} r = STREAM b THROUGH `perl check.pl {promises}`; STORE r INTO 'out';", *flags
    )
    copies = [[int(field) for field in line.split()] for line in trotter.stored("out")]
    assert sum(copy[1] for copy in copies) == sum(range(ROWS))
    if "grouped" in promises:
        assert sum(copy[2] for copy in copies) == KEYS
        assert all(one[4] < other[3] for one, other in zip(copies, copies[1:]))
    return [copy[0] for copy in copies]


# ---- Pig's three guarantees ----


def test_every_row_arrives_once(trotter, million):
    script = million + "b = DISTINCT a PARALLEL 4;"
    assert check_copies(trotter, script, "") == pytest.approx([ROWS / 4] * 4, rel=0.02)
    assert len(list((trotter.folder / "out").glob("part-r-*"))) == 4


@pytest.mark.parametrize("flags", [(), SPILLING, ("-t", "All")])
@pytest.mark.parametrize(
    "block, promises",
    [
        ("GENERATE FLATTEN(a);", "grouped"),
        ("{ s = ORDER a BY v; GENERATE FLATTEN(s); };", "grouped sorted"),
    ],
)
def test_each_group_reaches_one_copy_in_one_piece(trotter, million, block, promises, flags):
    script = f"{million} g = GROUP a BY k PARALLEL 4; b = FOREACH g {block}"
    rows = check_copies(trotter, script, promises, *flags)
    assert len(rows) == 4 and sum(rows) == ROWS


def test_the_checker_notices_broken_promises(trotter, million):
    trotter.write("check.pl", CHECK)
    stream = "r = STREAM b THROUGH `perl check.pl grouped sorted`; DUMP r;"
    assert "after" in trotter.error(f"{million} b = a; {stream}")
    grouped = "g = GROUP a BY k; b = FOREACH g GENERATE FLATTEN(a);"
    assert "value" in trotter.error(million + grouped + stream)


@pytest.mark.parametrize("flags", [(), SPILLING])
def test_any_number_of_aggregates_come_in_key_order(trotter, million, flags):
    script = million + "g = GROUP a BY k PARALLEL 4; b = FOREACH g GENERATE group, SUM(a.v);"
    assert sum(check_copies(trotter, script, "grouped", *flags)) == KEYS


@pytest.mark.parametrize(
    "between",
    [
        "b = STREAM f THROUGH `cat`;",
        "e = GROUP f ALL; m = FOREACH e GENERATE MAX(f.v) AS v; b = FILTER f BY v <= m.v;",
    ],
)
def test_groups_stay_whole_through_later_steps(trotter, million, between):
    script = million + "g = GROUP a BY k PARALLEL 4; f = FOREACH g GENERATE FLATTEN(a);" + between
    assert sum(check_copies(trotter, script, "grouped")) == ROWS


def test_a_flattened_cogroup_is_still_grouped(trotter, million):
    script = f"""{million} keys = DISTINCT (FOREACH a GENERATE k);
        g = COGROUP a BY k, keys BY k PARALLEL 4;
        b = FOREACH g GENERATE FLATTEN(a), FLATTEN(keys);"""
    assert sum(check_copies(trotter, script, "grouped")) == ROWS


# ---- Copies ----


@pytest.mark.parametrize(
    "step, copies", [("b = a;", 3), ("b = ORDER a BY $0;", 1), ("b = ORDER a BY $0 PARALLEL 5;", 5)]
)
def test_no_more_copies_than_pig_would_start(trotter, large, step, copies):
    counts = trotter.lines(f"a = LOAD '{large}'; {step} r = STREAM b THROUGH `wc -l`; DUMP r;")
    assert len(counts) == copies
    assert sum(int(count.strip("()")) for count in counts) == 101_000


def test_copies_run_side_by_side_and_keep_the_order(trotter, large):
    """The first copy reads nothing until the second has written all its rows."""
    trotter.write(
        "meet.sh",
        """read -r first
        case $first in 0*) timeout 60 sh -c 'until [ -e done ]; do sleep 0.01; done' || exit 9; esac
        printf '%s\\n' "$first"; cat; touch done""",
    )
    script = f"a = LOAD '{large}'; b = STREAM a THROUGH `sh meet.sh`; STORE b INTO 'out';"
    trotter.lines(script, *SPILLING)
    assert (trotter.folder / "out/part-m-00000").read_bytes() == large.read_bytes()


def test_the_order_does_not_depend_on_threads_or_timing(trotter):
    script = f"""{numbers(trotter, 20_000)}
        s = ORDER a BY n DESC PARALLEL 5;
        b = STREAM s THROUGH `sed p` AS (n:int);
        c = STREAM b THROUGH `awk '{{ print $1 + NR }}'` AS (n:int);
        d = STREAM s THROUGH `tac` AS (n:int);
        u = UNION c, s, d, b; DUMP u;"""
    runs = [trotter.lines(script, *TINY[:-1], threads) for threads in ("1", "2", "4", "4")]
    assert len(runs[0]) == 120_000
    assert all(run == runs[0] for run in runs)


@pytest.mark.parametrize("flags", [(), TINY + ("-memory", "1")])
@pytest.mark.parametrize(
    "command, count",
    [
        ("tac", 300_000),  # reads all before it writes
        ("sh -c 'seq 300000; cat'", 600_000),  # writes much before it reads
        ("sh -c 'exec <&-; seq 300000'", 300_000),
        ("sh -c 'echo 1; exec >&-; cat >/dev/null'", 1),
        ("sh -c 'head -c 20000000 /dev/zero >&2; tee /dev/stderr'", 300_000),
        ("head -n 5", 5),
        ("true", 0),
    ],
)
def test_no_pattern_of_reading_and_writing_deadlocks(trotter, command, count, flags):
    script = f"""{numbers(trotter, 300_000)}
        b = STREAM a THROUGH `{command}`; c = STREAM b THROUGH `cat`; STORE c INTO 'out';"""
    done = trotter.run(script, *flags)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(trotter.stored("out")) == count


def test_limit_stops_a_command_that_never_ends(trotter):
    script = numbers(trotter, 1) + "b = STREAM a THROUGH `yes`; c = LIMIT b 2; DUMP c;"
    assert trotter.lines(script) == ["(y)", "(y)"]


@pytest.mark.parametrize("flags", [(), TINY, ("-t", "PassLines")])
def test_uncut_lines_give_the_same_bytes_and_notes(trotter, flags):
    trotter.write("in", b"a\t\tb\r\n\n\t\rc,d\n" * 100 + b"e\t\xff\nlast")
    done = trotter.run(
        """a = LOAD 'in'; b = STREAM a THROUGH `cat`; STORE b INTO 'same';
        c = STREAM a THROUGH `cat`; STORE c INTO 'bars' USING PigStorage('|');""",
        *flags,
    )
    expected = b"a\t\tb\n\n\t\nc,d\n" * 100 + b"e\t\xff\nlast\n"
    assert (trotter.folder / "same/part-m-00000").read_bytes() == expected
    assert (trotter.folder / "bars/part-m-00000").read_bytes() == expected.replace(b"\t", b"|")
    assert "'\udcff' at in:401" in done.stderr


@pytest.mark.parametrize("text, is_utf8", [("日本語".encode(), True), (b"\xe6\x97", False)])
def test_output_is_checked_for_utf8_at_any_offset(trotter, text, is_utf8):
    script = numbers(trotter, 1) + "b = STREAM a THROUGH `cat line`; STORE b INTO 'out{}';"
    for offset in range(34):
        trotter.write("line", b"x" * offset + text + b"x" * 40)
        assert ("not UTF-8" not in trotter.run(script.format(offset)).stderr) == is_utf8


def test_a_note_names_the_line_of_the_output(trotter):
    script = numbers(trotter, 5000) + "b = STREAM a THROUGH `sed s/4321/x/` AS (n:int); DUMP b;"
    assert "at the output of `sed s/4321/x/`:4322" in trotter.run(script, *TINY).stderr


# ---- Files ----


def test_each_copy_has_its_own_folder(trotter):
    trotter.write(
        "tools/join.sh", "mkdir mine && cat rows table words/w near > result; echo $$ > id"
    )
    trotter.write("far/t.txt", "cached\n")
    trotter.write("far/folder/w", "word\n")
    trotter.write("near", "near\n")
    trotter.write("rows", "the user's\n")
    (trotter.folder / "tmp").mkdir()
    script = f"""DEFINE j `sh join.sh` SHIP('tools/join.sh') INPUT('rows') OUTPUT('result', 'id')
            CACHE('far/t.txt#table', 'far/folder#words');
        {numbers(trotter, 2)} s = ORDER a BY n PARALLEL 2; b = STREAM s THROUGH j;
        STORE b INTO 'out';"""
    trotter.lines(script, env={"TMPDIR": str(trotter.folder / "tmp")})
    assert trotter.stored("out") == ["0", "cached", "word", "near", "1", "cached", "word", "near"]
    assert len(set(trotter.stored("out/id"))) == 2
    assert (trotter.folder / "rows").read_text() == "the user's\n"
    assert (trotter.folder / "far/folder/w").exists()
    assert not (trotter.folder / "mine").exists() and not os.listdir(trotter.folder / "tmp")


def test_large_input_and_output_files(trotter):
    script = f"""DEFINE c `cp rows result` INPUT('rows') OUTPUT('result');
        {numbers(trotter, 100_000)} b = STREAM a THROUGH c; STORE b INTO 'out';"""
    trotter.lines(script, *TINY)
    assert trotter.stored("out") == [str(i) for i in range(100_000)]


def test_stderr_is_saved_for_the_first_copies(trotter):
    script = f"""DEFINE c `tee /dev/stderr` STDERR('noise' LIMIT 2);
        {numbers(trotter, 3)} s = ORDER a BY n PARALLEL 3; b = STREAM s THROUGH c;
        STORE b INTO 'out';"""
    trotter.lines(script)
    assert trotter.stored("out") == ["0", "1", "2"]
    assert trotter.stored("out/_logs/noise") == ["0", "1"]


def test_a_script_on_the_path_is_shipped_unasked(trotter):
    trotter.write("bin/hello.pl", "print qq(hello\\n)").chmod(0o755)
    script = numbers(trotter, 1) + "b = STREAM a THROUGH `perl -w hello.pl`; DUMP b;"
    env = {"PATH": f"{trotter.folder}/bin:{os.environ['PATH']}"}
    assert trotter.lines(script, env=env) == ["(hello)"]
    assert "hello.pl" in trotter.error(
        f"SET stream.skippath '{trotter.folder}/bin';\n{script}", env=env
    )


def test_a_command_in_quotes_is_taken_literally(trotter):
    script = r"""DEFINE c 'printf %s "a\tb\d"';""" + numbers(trotter, 1)
    assert trotter.lines(script + "b = STREAM a THROUGH c; DUMP b;") == [r"(a\tb\d)"]


# ---- Bad input ----


@pytest.mark.parametrize(
    "command, words",
    [
        ("no-such-program", ["status 127", "no-such-program: not found"]),
        ("sh -c 'cat; seq 99999 >&2; exit 3'", ["status 3", "99998", "99999"]),
        ("sh -c 'head -n 9; echo dying >&2; kill -9 0'", ["killed by signal 9", "dying"]),
        ("cat 'unclosed", ["status 2", "unexpected EOF"]),
    ],
)
def test_a_failing_command_stores_nothing(trotter, command, words):
    script = f"{numbers(trotter, 300_000)}\nb = STREAM a THROUGH `{command}`;\nSTORE b INTO 'out';"
    message = trotter.error(script)
    assert all(word in message for word in ["script.pig:2:", *words]), message
    assert len(message) < 1000
    assert sorted(os.listdir(trotter.folder)) == ["in", "script.pig"]


@pytest.mark.parametrize(
    "definition, words",
    [
        ("``", "is empty"),
        ("`cat` SHIP('in') SHIP('in')", "already has SHIP"),
        ("`cat` SHIP('.')", "is a folder"),
        ("`cat` SHIP('in') CACHE('script.pig#in')", "would be shipped as 'in'"),
        ("`cat` CACHE('absent#x')", "cannot ship 'absent'"),
        ("`cat` CACHE('in#../x')", "must be a name"),
        ("`cat` INPUT(stdin USING PigStorage(','))", "PigStreaming"),
        ("`cat` INPUT(stdin USING PigStreaming('ab'))", "one byte"),
        ("`cat` INPUT(stdout)", "expected stdin"),
        ("`cat` INPUT('a', 'b')", "in one place"),
        ("`cat` INPUT('in') SHIP('in')", "cannot create"),
        ("`cat` OUTPUT('a', stdout)", "only the first OUTPUT"),
        ("`cat` OUTPUT('result')", "left no 'result'"),
        ("`cat` OUTPUT(stdout, 'more')", "left no 'more'"),
        ("`cat` STDERR('../../x')", "leads out of"),
    ],
)
def test_bad_definitions(trotter, definition, words):
    script = f"DEFINE c {definition}; {numbers(trotter, 2)} b = STREAM a THROUGH c;"
    assert words in trotter.error(script + "STORE b INTO 'out';")
    assert sorted(os.listdir(trotter.folder)) == ["in", "script.pig"]
    assert (trotter.folder / "in").read_text() == "0\n1\n"


def test_text_that_would_shift_columns_is_refused(trotter):
    script = r"b = FOREACH a GENERATE n, 'x\ty'; c = STREAM b THROUGH `cat`; DUMP c;"
    assert "shift the columns" in trotter.error(numbers(trotter, 1) + script)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def sleepers(trotter):
    return [int(path.suffix[1:]) for path in trotter.folder.glob("sleeper.*")]


SLEEPER = "trap '' INT TERM HUP; touch sleeper.$$; exec sleep 200"


def test_one_failing_copy_stops_the_others(trotter):
    trotter.write("c.sh", f"""read n; if [ $n = 0 ]; then {SLEEPER}; fi
        until [ -e sleeper.* ]; do sleep 0.01; done; exit 4""")  # fmt: skip
    script = "s = ORDER a BY n PARALLEL 2; b = STREAM s THROUGH `sh c.sh`; DUMP b;"
    assert "status 4" in trotter.error(numbers(trotter, 2) + script, "-threads", "2")
    assert [is_running(pid) for pid in sleepers(trotter)] == [False]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_leaves_no_child_running(trotter, stop):
    trotter.write("c.sh", SLEEPER)
    script = "s = ORDER a BY n PARALLEL 2; b = STREAM s THROUGH `sh c.sh | sh c.sh`;"
    trotter.write("script.pig", numbers(trotter, 2) + script + "STORE b INTO 'out';")
    with subprocess.Popen(
        [trotter.command, "-threads", "2", "script.pig"],
        cwd=trotter.folder,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as engine:
        try:
            eventually(lambda: len(sleepers(trotter)) == 4)
        finally:
            engine.send_signal(stop)
    assert engine.returncode != 0
    eventually(lambda: not any(map(is_running, sleepers(trotter))))
    assert not (trotter.folder / "out").exists()


# ---- The examples ----


def build_example(trotter, name, script, *build):
    shutil.copytree(ROOT / "examples" / name, trotter.folder, dirs_exist_ok=True)
    subprocess.run(build, cwd=trotter.folder, check=True)
    return (trotter.folder / script).read_text()


def test_the_csharp_example(trotter):
    script = build_example(trotter, "unpivot", "unpivot.pig", "mcs", "Unpivot.cs")
    assert trotter.lines(script) == [
        "(Lisboa,Q1,120)",
        "(Lisboa,Q2,135)",
        "(Lisboa,Q4,160)",
        "(Zürich,Q1,80)",
        "(Zürich,Q3,95)",
        "(Zürich,Q4,110)",
    ]
    assert "2 labels do not fit" in trotter.error(script, "-p", "quarters=H1,H2")
    assert "neither mono nor dotnet" in trotter.error(script, env={"PATH": str(trotter.folder)})


def test_the_perl_example(trotter):
    build = "zip", "-qrm", "counts.jar", "count.pl", "lib"  # leaves them only in the jar
    script = build_example(trotter, "html-counts", "count.pig", *build)
    assert trotter.lines(script) == ["(/home,5,2)", "(/hours,3,0)", "(/empty,0,0)"]
