"""Jobs and tasks without a cluster: tests/cluster/launcher runs the tasks as local processes."""

import random
import re
from collections import Counter

import pytest
from clusters import CASES, LAUNCHER, SMALL_TASKS, run_cases, sample_of_cases
from conftest import COMMAND, SANITIZED

ENV = {"TROTTER_LAUNCHER": str(LAUNCHER)}
RETRYING = ENV | {"RETRY": "1"}
FLAGS = ["-x", "spark", "-Dpig.maxCombinedSplitSize=20000", "-Dtrotter.cluster.verbose=1"]
FLAGS += ["-Dpig.exec.reducers.bytes.per.reducer=20000", "-piece_bytes", "1000"]
SHUFFLED = "-Dtrotter.cluster.broadcast_bytes=0"
LOADS = """a = LOAD 'a.tsv' AS (n:long, k:chararray, v:int);
           b = LOAD 'b.tsv' AS (k:chararray, w:int);"""


@pytest.fixture
def rows(trotter):
    """Half of the rows of `a` have one key."""
    draw = random.Random(1)
    keys = [draw.choice(["hot", f"k{draw.randrange(300)}"]) if i % 50 else "" for i in range(6000)]
    rows = [(i, key, draw.randrange(100)) for i, key in enumerate(keys)]
    trotter.write("a.tsv", "".join("{}\t{}\t{}\n".format(*row) for row in rows))
    trotter.write("b.tsv", "hot\t1\nhot\t2\n" + "".join(f"k{i}\t{i}\n" for i in range(200, 400)))
    return rows


def jobs(done):
    """The map tasks, shuffled bytes and reducers of each."""
    assert done.returncode == 0, done.stderr
    found = re.findall(r"(\d+) map tasks .* (\d+) bytes shuffled, (\d+) reducers", done.stderr)
    return [tuple(map(int, job)) for job in found]


def test_every_case():
    run_cases([COMMAND, "-x spark", *SMALL_TASKS], [CASES], ENV)


def test_cases_with_retries_and_sanitizers():
    flags = "-x spark -batch_rows 2 -piece_bytes 16 -Dtrotter.cluster.task_memory_bytes=1"
    run_cases([SANITIZED, flags, *SMALL_TASKS], sample_of_cases(), RETRYING)


@pytest.mark.parametrize(
    "script",
    [
        "DUMP (FILTER a BY v > 50);",
        "DUMP (ORDER a BY v DESC, k);",
        "DUMP (FOREACH (GROUP a BY k) GENERATE group, COUNT(a), SUM(a.v));",
        "DUMP (GROUP a BY v);",
        "DUMP (COGROUP a BY k, b BY k);",
        "DUMP (DISTINCT (FOREACH a GENERATE k, v % 3));",
        "c = FILTER a BY v > 90; DUMP (COGROUP @ BY k, b BY k);",
        "DUMP (RANK a); DUMP (RANK a BY v DENSE);",
        "DUMP (LIMIT a 2500); DUMP (LIMIT (ORDER a BY v) 70);",
        "DUMP (JOIN a BY k LEFT, b BY k USING 'replicated');",
        "m = FOREACH (GROUP a ALL) GENERATE AVG(a.v) AS v; DUMP (FILTER a BY v > m.v);",
        "DUMP (STREAM (ORDER a BY k) THROUGH `cut -f2 | uniq -c`);",
        """c = FOREACH a GENERATE v, ToDate('2020-06-01T12:00:00Z', 'yyyy-MM-dd\\'T\\'HH:mm:ssZ',
               (n < 3000 ? 'Asia/Tokyo' : 'Europe/Lisbon')) AS t;
           DUMP (FOREACH (ORDER c BY v) GENERATE AddDuration(t, 'P6M'));""",
        """c = FOREACH a GENERATE v;
           s = FOREACH (GROUP c ALL) GENERATE COUNT(c) AS n;
           WHILE (s.n > 4500) {
               c = FOREACH (FILTER c BY v > 0) GENERATE v / 3 AS v;
               s = FOREACH (GROUP c ALL) GENERATE COUNT(c) AS n;
           }
           DUMP c;""",
    ],
)
def test_rows_and_their_order_are_as_on_one_machine(trotter, rows, script):
    done = trotter.run(LOADS + script, *FLAGS, SHUFFLED, env=RETRYING)
    assert max(maps for maps, _, _ in jobs(done)) > 2
    assert done.stdout.splitlines() == trotter.lines(LOADS + script)
    assert sorted(path.name for path in trotter.folder.iterdir()) == [
        "a.tsv",
        "b.tsv",
        "script.pig",
    ]


@pytest.mark.parametrize("kind", ["", "LEFT", "RIGHT", "FULL"])
def test_joins(trotter, rows, kind):
    script = LOADS + f"STORE (JOIN a BY k {kind}, b BY k PARALLEL 4) INTO '$out';"
    done = trotter.run(script, *FLAGS, SHUFFLED, "-p", "out=many", env=RETRYING)
    assert [reducers for _, _, reducers in jobs(done)] == [4]
    trotter.lines(script, "-p", "out=one")
    assert sorted(trotter.stored("many")) == sorted(trotter.stored("one"))
    parts = [part.read_text() for part in trotter.folder.glob("many/part-r-0000[0-3]")]
    assert sum("hot" in part for part in parts) == (4 if kind in ["", "LEFT"] else 1)


def test_combining_and_broadcasting_shuffle_little(trotter, rows):
    script = "j = JOIN a BY k, b BY k; DUMP (FOREACH (GROUP j BY w % 2) GENERATE SUM(j.v));"
    assert sum(size for _, size, _ in jobs(trotter.run(LOADS + script, *FLAGS, env=ENV))) < 1000


def test_stores_share_one_scan(trotter, rows):
    script = """STORE (GROUP a BY k) INTO 'x'; STORE (DISTINCT a) INTO 'y.gz';
                STORE (FILTER a BY v > 9) INTO 'z' USING PigStorage(',', '-schema');"""
    ((maps, _, _),) = jobs(trotter.run(LOADS + script, *FLAGS, env=ENV))
    names = {".pig_header", ".pig_schema", "_SUCCESS", *(f"part-m-{i:05}" for i in range(maps))}
    assert {path.name for path in (trotter.folder / "z").iterdir()} == names
    assert (trotter.folder / "y.gz/part-r-00001.gz").exists()


@pytest.mark.parametrize("key", ["r", "(int)(RANDOM() * 9)"])
def test_retries_neither_lose_nor_double_rows_with_random_keys(trotter, rows, key):
    script = f"""c = FOREACH a GENERATE n, UniqueID() AS id, (int)(RANDOM() * 9) AS r;
                 DUMP (FOREACH (GROUP c BY {key} PARALLEL 4) GENERATE FLATTEN(c.(n, id)));"""
    lines = trotter.lines(LOADS + script, *FLAGS, env=RETRYING)
    numbers, ids = zip(*(line[1:-1].split(",") for line in lines), strict=True)
    assert sorted(map(int, numbers)) == list(range(len(rows)))
    assert len(set(ids)) == len(rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ranges_of_a_file_have_each_line_once(trotter, encoding):
    lines = ["a", "", "a long line", "b", "c"]
    trotter.write("in", "a\r\n\na long line\rb\nc".encode(encoding))
    flags = ["-x", "spark", "-Dpig.maxCombinedSplitSize=4"]
    got = trotter.lines("DUMP (LOAD 'in' USING TextLoader());", *flags, env=ENV)
    assert got == [f"({line})" for line in lines]


def test_notes_and_errors_read_as_on_one_machine(trotter, rows):
    script = """STORE (FOREACH a GENERATE (int)k) INTO '$out/noted';
                c = FILTER a BY n > 5000; ASSERT c BY n != 5500, 'not that one';
                STORE (GROUP c BY k) INTO '$out/failed';"""
    many = trotter.run(LOADS + script, *FLAGS[:3], "-p", "out=many", env=RETRYING)
    one = trotter.run(LOADS + script, "-p", "out=one")
    assert "not that one" in one.stderr and "times" in one.stderr
    assert (many.returncode, many.stderr.replace("many/", "one/")) == (3, one.stderr)
    assert [path.name for path in (trotter.folder / "many").iterdir()] == ["noted"]


def test_a_task_that_dies_leaves_no_output(trotter, rows):
    script = LOADS + "STORE (STREAM a THROUGH `kill -9 $(cut -d' ' -f4 /proc/$$/stat)`) INTO 'out';"
    assert "the job failed on Spark" in trotter.error(script.replace("$", "\\$"), *FLAGS, env=ENV)
    assert Counter(path.suffix for path in trotter.folder.iterdir()) == {".tsv": 2, ".pig": 1}


def test_registered_and_shipped_files_reach_workers_that_lack_them(trotter):
    """The launcher takes them away before the first task starts."""
    trotter.write("in", "a\nb\n")
    trotter.write("twice.py", "@outputSchema('s:chararray')\ndef twice(s): return s + s\n")
    trotter.write("upper.sh", "tr a-z A-Z\n")
    script = """REGISTER 'twice.py' USING jython AS f; DEFINE upper `sh upper.sh` SHIP('upper.sh');
                a = FOREACH (LOAD 'in' AS (s:chararray)) GENERATE f.twice(s);
                DUMP (STREAM a THROUGH upper);"""
    env = ENV | {"REMOVE": "twice.py upper.sh"}
    assert trotter.lines(script, "-x", "spark", env=env) == ["(AA)", "(BB)"]
    assert not (trotter.folder / "twice.py").exists()


def test_what_explain_defines_does_not_reach_the_tasks(trotter):
    trotter.write("in", "a\n")
    trotter.write("other.pig", "DEFINE f LOWER(); b = LOAD 'in';")
    script = """DEFINE f UPPER(); EXPLAIN -script other.pig;
                DUMP (FOREACH (LOAD 'in' AS (s:chararray)) GENERATE f(s));"""
    assert trotter.lines(script, "-x", "spark", env=ENV)[-1] == "(A)"


def test_a_pipe_is_read_on_this_machine(trotter):
    done = trotter.run("DUMP (LOAD '-');", "-x", "spark", env=ENV, stdin=None, input="a\n")
    assert done.stdout == "(a)\n"
    assert "runs on this machine alone" in done.stderr


@pytest.mark.parametrize(
    ("flags", "env", "message"),
    [
        ("-x spark", {"SPARK_HOME": "/nowhere"}, "'spark-submit', which is not in /nowhere/bin"),
        ("-x mr", {"HADOOP_HOME": "/nowhere"}, "'hadoop', which is not in /nowhere/bin"),
        ("-x spark", {"TROTTER_LAUNCHER": "false"}, "Spark ended without an answer"),
        ("-x spark -Dpig.exec.reducers.max=0", ENV, "must be a whole number from 1 up"),
    ],
)
def test_what_keeps_a_job_from_starting(trotter, rows, flags, env, message):
    assert message in trotter.error(LOADS + "STORE a INTO 'out';", *flags.split(), env=env)
    assert len(list(trotter.folder.iterdir())) == 3


def test_input_output_and_waiting_rows_on_s3(trotter, rows, s3):
    s3.write("cluster/a.tsv", (trotter.folder / "a.tsv").read_bytes())
    script = """cd s3://bucket/cluster
                a = LOAD 'a.tsv' AS (n:long, k:chararray, v:int);
                m = FOREACH (GROUP a ALL) GENERATE MAX(a.v) AS v;
                STORE (FOREACH (FILTER a BY v == m.v) GENERATE n) INTO 'out';"""
    flags = [*FLAGS, "-Dpig.temp.dir=s3://bucket/cluster/temporary"]
    assert len(jobs(trotter.run(script, *flags, env=ENV | s3.env))) == 2
    names = s3.files("cluster")
    assert names[:2] == ["a.tsv", "out/_SUCCESS"]
    stored = b"".join(s3.read(f"cluster/{name}") for name in names[2:])
    assert stored.decode().split() == [str(n) for n, _, v in rows if v == 99]
