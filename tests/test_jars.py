"""Users' own jars. `make test` fetches Pig's jars and DataFu; the classes in tests/jars are ours.

A JVM takes a second or so to start, so each script tries many things."""

import gzip
import hashlib
import os
import shutil
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import pytest
from conftest import COMMAND, ROOT, SANITIZED, Trotter

PIG_HOME = ROOT / "build/pig"
DATAFU = ROOT / "build/test-jars/datafu-pig-1.6.1.jar"
PIGGYBANK = PIG_HOME / "lib/piggybank-0.17.0.jar"
LOAD = "a = LOAD 'in' AS (s:chararray, n:int);\n"
START = "REGISTER acme.jar;\n" + LOAD


@pytest.fixture(scope="module")
def jars(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jars")
    classes = folder / "classes"
    javac = "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "--release", "8", "-d", classes
    sources = ROOT.glob("tests/jars/**/*.java")
    subprocess.run([*javac, "-cp", f"{PIG_HOME}/lib/*", *sources], check=True)
    for path in classes.rglob("*.class"):
        name = path.relative_to(classes)
        jar = "lacking" if path.stem == "Lacking" else name.parts[0].replace("datafu", "patched")
        with zipfile.ZipFile(folder / f"{jar}.jar", "a") as archive:
            archive.write(path, name)
    return list(folder.glob("*.jar"))


@pytest.fixture
def trotter(tmp_path, jars, monkeypatch):
    monkeypatch.setenv("PIG_HOME", str(PIG_HOME))
    monkeypatch.setenv("PIG_OPTS", "-XX:TieredStopAtLevel=1")
    monkeypatch.delenv("PIG_CLASSPATH", raising=False)
    for jar in jars:
        shutil.copy(jar, tmp_path)
    runner = Trotter(tmp_path, SANITIZED if SANITIZED.exists() else COMMAND)
    runner.write("in", "a\t1\nb\t2\na\t3\n\t4\n")
    return runner


@pytest.fixture
def starts(trotter, monkeypatch):
    """Lists the ids of the JVMs that have run jars, each of which leaves a log."""
    monkeypatch.setenv("PIG_OPTS", os.environ["PIG_OPTS"] + " -Xlog:gc:file=started-%p")
    return lambda: [int(log.name.split("-")[1]) for log in trotter.folder.glob("started-*")]


def is_running(process):
    status = Path(f"/proc/{process}/stat")
    return status.exists() and status.read_text().rpartition(") ")[2][0] != "Z"


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_functions(trotter):
    trotter.write("lists/words", "hi\n")
    done = trotter.run(
        START
        + """SET acme.colour red;
        DEFINE Square acme.Wrap('[', ']');
        b = FOREACH a GENERATE Square(s), acme.Wrap(s) AS w, acme.Twice(n), acme.Same(s, n);
        DESCRIBE b; DUMP b;
        c = FOREACH (FILTER a BY acme.IsOdd(n)) GENERATE acme.Twice(s), acme.Remember(n);
        DUMP c;
        d = FOREACH (GROUP a ALL) GENERATE acme.Twice(a.n); DUMP d;
        e = LOAD 'in'; f = FOREACH (LIMIT e 1) GENERATE acme.ClassesOf(*); DUMP f;"""
    )
    assert done.stdout.splitlines() == [
        "b: {chararray,w: chararray,long,same: (s: chararray,n: int)}",
        *("([a],<a>,2,(a,1))", "([b],<b>,4,(b,2))", "([a],<a>,6,(a,3))", "(,,8,(,4))"),
        *["(aa,n n false red [hi])"] * 2,
        "(8)",
        "({(bytearray),(bytearray)})",
    ], done.stderr
    assert "script.pig:5:32: note: this gave a warning: 'there is no text'" in done.stderr
    assert "finished n" in done.stderr
    assert not (trotter.folder / "words").is_symlink()


def test_every_type_goes_there_and_back(trotter):
    values = {
        "boolean": "true",
        "int": "-1",
        "long": "5000000000",
        "float": "1.5",
        "double": "2.25",
        "biginteger": "123456789012345678901234567890",
        "bigdecimal": "1.50",
        "datetime": "2024-02-29T10:00:00.000+05:30",
        "chararray": "é😀",
        "bytearray": "raw",
        "map[int]": "[k#1]",
        "tuple(x:int, y:{(z:long)})": "(1,{(2),(3)})",
        "bag{(x:int, y:chararray)}": "{(1,a),(,b)}",
    }
    trotter.write("in", "\t".join(values.values()) + "\n\n")
    schema = ", ".join(f"f{i}:{kind}" for i, kind in enumerate(values))
    lines = trotter.lines(
        f"""REGISTER acme.jar; a = LOAD 'in' AS ({schema});
        b = FOREACH a GENERATE FLATTEN(acme.Same(*)); DUMP b;
        c = FOREACH (LIMIT a 1) GENERATE FLATTEN(acme.ClassesOf(*)); DUMP c;"""
    )
    assert lines[:2] == [f"({','.join(values.values())})", f"({',' * (len(values) - 1)})"]
    assert lines[2:] == [f"({kind.split('[')[0].split('(')[0].split('{')[0]})" for kind in values]


def test_one_jvm_serves_all_threads_and_each_has_its_own_classes(trotter, starts):
    trotter.write("in", "".join(f"w{i}\t{i}\n" for i in range(30000)))
    script = START + "b = FOREACH a GENERATE acme.Unshared(s); DUMP b;"
    lines = trotter.lines(script, "-threads", "4", "-piece_bytes", "4k")
    assert lines == [f"(<w{i}>)" for i in range(30000)]
    assert len(starts()) == 1
    assert not is_running(starts()[0])


@pytest.mark.parametrize("flags", [(), ("-memory", "1", "-piece_bytes", "2k", "-threads", "3")])
def test_algebraic_runs_as_a_combiner(trotter, flags):
    trotter.write("in", "".join(f"k{i % 3}\t{i}\n" for i in range(6000)))
    trotter.write("other", "k9\t1\n")
    lines = trotter.lines(
        START
        + """DEFINE Tenfold acme.Total('10'); b = LOAD 'other' AS (s:chararray, n:int);
        c = FOREACH (COGROUP a BY s, b BY s) GENERATE group, Tenfold(a.n); DUMP c;
        d = FOREACH (GROUP b ALL) { o = ORDER b BY n; GENERATE Tenfold(o.n); }; DUMP d;
        EXPLAIN c;""",
        *flags,
    )
    sums = [f"(k{key},{10 * sum(range(key, 6000, 3))})" for key in range(3)]
    assert sorted(lines[:4]) == [*sums, "(k9,-1)"]
    assert lines[4] == "(-2)"
    assert "Combine" in "".join(lines[5:])


def test_accumulator_is_fed_in_pieces(trotter):
    sizes = {"a": 2, "b": 45000, "c": 1, "d": 20000, "e": 70000}
    trotter.write("in", "".join(f"{key}\t{i}\n" for key in sizes for i in range(sizes[key])))
    assert trotter.lines(
        START
        + """b = FOREACH (GROUP a BY s) { o = ORDER a BY n; GENERATE group, acme.Pieces(o.n); };
        DUMP b; c = FOREACH (LIMIT a 1) GENERATE acme.Pieces(TOBAG(n)); DUMP c;"""
    ) == [
        "(a,0+2)",
        "(b,0+20000 20000+20000 40000+5000)",
        "(c,0+1)",
        "(d,0+20000)",
        "(e,0+20000 20000+20000 40000+20000)",
        "(whole)",
    ]


def test_loader_with_its_own_splits_schema_and_projection(trotter):
    lines = trotter.lines(
        """REGISTER acme.jar;
        a = LOAD '2' USING acme.Numbers; DESCRIBE a; DUMP a;
        b = LOAD '3500' USING acme.Numbers() AS (n:long, name, squares, asked);
        c = FOREACH (FILTER b BY name IS NOT NULL) GENERATE asked, n; DUMP c;
        d = FOREACH (GROUP b ALL) GENERATE COUNT_STAR(b); DUMP d;
        e = LOAD '0' USING acme.Numbers; DUMP e; EXPLAIN e;""",
        *("-threads", "3", "-batch_rows", "300"),
    )
    assert "  e = LOAD '0' USING acme.Numbers()" in lines
    assert lines[: lines.index("Plan as written")] == [
        "a: {n: int,name: chararray,squares: {(s: long)},asked: chararray}",
        "(0,,{(0)},[0, 1, 2, 3])",
        "(1,n1,{(1)},[0, 1, 2, 3])",
        *(f"([0, 1, 3],{n})" for n in range(3500) if n % 3),
        "(3500)",
    ]


def test_loader_with_its_own_caster(trotter):
    trotter.write("hex/1", "10 ff\n# remark\n")
    trotter.write("hex/2", "1f\n")  # It comes second, since Pig joins small splits by size.
    done = trotter.run(
        """REGISTER acme.jar;
        a = LOAD 'hex/1' USING acme.HexWords AS (x:int, y); DUMP a;
        b = FOREACH (GROUP a ALL) GENERATE FLATTEN(a.y); c = FOREACH b GENERATE (int)y; DUMP c;
        d = LOAD 'hex/2,hex/1' USING acme.HexWords; DUMP d;
        e = FOREACH d GENERATE $0 + 1, $1; DUMP e;"""
    )
    rows = "(16,ff) (255) (10,ff) (1f) (17,ff) (32,)"
    assert done.stdout.split() == rows.split(), done.stderr
    assert "script.pig:2:13: note: this gave a warning" in done.stderr
    assert "'skipped # remark'" in done.stderr


def test_loader_reads_each_of_many_compressed_files_once(trotter):
    for part in range(4):
        trotter.write(f"hex/{part}.gz", gzip.compress(b"10\n"))
    script = """REGISTER acme.jar; a = LOAD 'hex' USING acme.HexWords;
        DUMP (FOREACH (GROUP a ALL) GENERATE COUNT_STAR(a));"""
    assert trotter.lines(script, "-threads", "2") == ["(4)"]


def test_storers(trotter):
    done = trotter.run(
        START
        + """STORE a INTO 'pairs' USING acme.Pairs;
        b = FOREACH (GROUP a BY n PARALLEL 6) GENERATE group; STORE b INTO 'parts' USING acme.Pairs;
        STORE b INTO 'deep/file' USING acme.Direct; STORE b INTO 'table://t' USING acme.Direct;
        STORE a INTO 'commas' USING acme.Commas;
        c = LOAD 'commas' USING acme.Commas; DESCRIBE c; d = FOREACH c GENERATE n; DUMP d;"""
    )
    assert done.stdout.split("\n") == ["c: {s: chararray,n: int}", *"(1) (2) (3) (4) ".split(" ")]
    assert trotter.stored("pairs") == ["s=a n=1", "s=b n=2", "s=a n=3", "s=null n=4"]
    assert names_in(trotter.folder / "pairs") == ["COMMITTED", "_SUCCESS", "part-m-00000"]
    assert trotter.stored("parts") == [f"group={n}" for n in range(1, 5)]
    assert names_in(trotter.folder / "parts")[2:] == [f"part-r-0000{n}" for n in range(6)]
    assert names_in(trotter.folder / "deep") == ["file"]
    assert (trotter.folder / "deep/file").read_text() == "(1)\n(2)\n(3)\n(4)\n"
    assert done.stderr.splitlines() == [f"table://t ({n})" for n in range(1, 5)]


def test_failures_store_nothing(trotter, starts):
    for word in "throw", "lack", "exit":
        trotter.write(word, f"fine\n{word}\n")
    done = trotter.run(
        """REGISTER acme.jar; a = LOAD 'throw' AS (s:chararray);
        b = FOREACH a GENERATE acme.Wrap(s); STORE b INTO 'out/1';
        c = LOAD 'lack' AS (s:chararray); d = FOREACH c GENERATE acme.Wrap(s); STORE d INTO 'out/2';
        STORE a INTO 'out/3' USING acme.Pairs;
        e = LOAD 'throw' USING acme.HexWords; STORE e INTO 'out/4' USING acme.Direct;
        exec; SET acme.fail.commit true;
        STORE c INTO 'out/5' USING acme.Pairs;
        exec; f = LOAD 'exit' AS (s:chararray); g = FOREACH f GENERATE acme.Wrap(s) AS s;
        STORE g INTO 'out/6' USING acme.Pairs;
        exec; h = FOREACH (LIMIT f 1) GENERATE acme.Wrap(s); DUMP h;"""
    )
    assert [line for line in done.stderr.splitlines() if ": error: " in line] == [
        "script.pig:2:32: error: acme.Wrap('throw') failed: "
        'NumberFormatException: For input string: "throw"',
        "script.pig:3:66: error: acme.Wrap('lack') failed: "
        "it needs the class acme.Lacking, which is in none of the jars",
        "script.pig:4:9: error: acme.Pairs failed: IllegalStateException: a bad row",
        "script.pig:5:13: error: acme.HexWords failed: IOException: a bad line",
        "script.pig:7:9: error: acme.Pairs failed: IOException: the commit broke off",
        "script.pig:8:72: error: acme.Wrap failed: Java exited with status 3",
    ]
    for part in "at acme.Wrap.exec(Wrap.java:", "IOException: cannot wrap", "row 2 of the split":
        assert part in done.stderr
    assert done.stderr.count("cleaned up") == 2
    assert len(done.stderr.splitlines()) < 45
    assert (done.returncode, done.stdout) == (2, "(<fine>)\n")
    assert names_in(trotter.folder / "out") == []
    assert len(starts()) == 2
    assert not any(map(is_running, starts()))


def test_mistakes_are_found_before_anything_runs(trotter):
    mistakes = {
        "FOREACH a GENERATE acme.Twice(1.5)": "Twice does not take (double)",
        "FOREACH a GENERATE One(s)": "acme.Wrap has no public constructor that takes 1 string",
        "FOREACH a GENERATE acme.Pairs(s)": "it is no EvalFunc, so it cannot be called",
        "LOAD 'in' USING acme.Wrap": "it is no LoadFunc, so it cannot load",
        "LOAD '1' USING acme.Numbers AS (x, y)": "AS names 2 fields, but the data has the 4",
        "FOREACH a GENERATE acme.Absent(s)": "there is no function named acme.Absent",
    }
    script = "".join(f"b = {mistake}; DUMP b;\n" for mistake in mistakes)
    script += "c = FOREACH a GENERATE n + 1; STORE c INTO 'out' USING acme.Pairs;"
    errors = trotter.error(f"DEFINE One acme.Wrap('x'); REGISTER in; {START}{script}", "-check")
    for message in *mistakes.values(), "every field needs a name", "'in' is damaged, or is no jar":
        assert message in errors
    script = "REGISTER acme.jar; rmf in; a = LOAD 'absent' USING acme.HexWords; DUMP a;"
    assert "absent" in trotter.error(script)
    assert (trotter.folder / "in").exists()


def test_what_is_missing_is_named(trotter):
    script = START + "b = FOREACH a GENERATE acme.Wrap(s); DUMP b;"
    start = "script.pig:3:24: error: cannot run acme.Wrap: "
    assert trotter.error(script, env={"PATH": "/absent"}).startswith(
        start + "functions in Java need 'java'"
    )
    message = trotter.error(script, env={"PIG_HOME": "/absent"})
    assert message.startswith(start + "Java classes need Pig's own jars, and '/absent' has none")
    assert "`make jars`" in message
    assert "Java exited with status 1" in trotter.error(script, env={"PIG_OPTS": "-Xmx1"})


def test_the_jvm_dies_with_the_engine(trotter, starts):
    trotter.write("in", "hang\n")
    trotter.write("s.pig", START + "b = FOREACH a GENERATE acme.Wrap(s); STORE b INTO 'out';")
    with subprocess.Popen([COMMAND, "s.pig"], cwd=trotter.folder, stderr=subprocess.PIPE) as engine:
        assert engine.stderr.readline() == b"hanging\n"
        engine.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 30
    while is_running(starts()[0]):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert not (trotter.folder / "out").exists()


def test_a_script_that_needs_no_java_starts_none(trotter, starts):
    trotter.write("plain.py", "import os\n@outputSchema('n:int')\ndef one(): return 1\n")
    script = f"""REGISTER acme.jar; REGISTER absent/*.jar; REGISTER {DATAFU}; REGISTER {PIGGYBANK};
        REGISTER plain.py USING jython AS py; {LOAD}
        b = FOREACH (LIMIT a 1) GENERATE UPPER(s), datafu.pig.hash.MD5(s), py.one(),
            org.apache.pig.piggybank.evaluation.string.LENGTH(s);
        STORE b INTO 'out' USING org.apache.pig.piggybank.storage.CSVExcelStorage();"""
    assert trotter.run(script).stderr == ""
    assert trotter.stored("out") == ["A,0cc175b9c0f1b6a831c399e269772661,1,1"]
    assert "Did you mean UPPER?" in trotter.error(START + "b = FOREACH a GENERATE UPER(s); DUMP b;")
    assert starts() == []


def test_the_users_class_comes_before_a_native_one(trotter):
    script = LOAD + "b = FOREACH (LIMIT a 1) GENERATE datafu.pig.hash.MD5(s), UPPER(s),"
    script += "org.apache.pig.builtin.UPPER(s), LOWER(s); REGISTER patched.jar; DUMP b;"
    flags = "-Dudf.import.list=other:acme", "-Dpig.additional.jars=absent.jar:ac*.jar"
    assert trotter.lines(script, *flags) == ["(patched,acme's,A,a)"]
    done = trotter.run(script, env={"PIG_HOME": "/absent"})
    assert done.stdout == "(0cc175b9c0f1b6a831c399e269772661,A,A,a)\n"
    assert "note: a registered jar has its own class of this name" in done.stderr


def test_a_jar_that_the_script_builds_and_the_layout_of_pigs_distribution(trotter):
    home = trotter.folder / "pig"
    for jar in PIG_HOME.glob("lib/*.jar"):
        name = f"lib/{jar.name}"
        name = "pig-0.18.0-core-h2.jar" if jar.name.startswith("pig-") else name
        name = f"lib/hadoop2-runtime/{jar.name}" if jar.name.startswith("hadoop-") else name
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).symlink_to(jar)
    trotter.write("in", "lack\n")
    shutil.copy(trotter.folder / "patched.jar", trotter.folder / "new.jar")
    script = f"sh cp acme.jar new.jar\nREGISTER new.jar; REGISTER lacking.jar; {LOAD}"
    script += "b = FOREACH a GENERATE acme.Wrap(s); DUMP b;"
    assert trotter.lines(script, env={"PIG_HOME": str(home)}) == ["(found)"]


def test_datafu_unchanged(trotter, starts):
    trotter.write("in", "a\t1\nb\t2\na\t3\na\t3\n")
    assert trotter.lines(
        f"""REGISTER {DATAFU}; {LOAD}
        DEFINE Entropy datafu.pig.stats.entropy.EmpiricalCountEntropy('log2');
        DEFINE Draw datafu.pig.sampling.ReservoirSample('2');
        DEFINE UpTo datafu.pig.bags.CountDistinctUpTo('5');
        DEFINE Hash datafu.pig.hash.Hasher('md5');
        b = FOREACH (GROUP a BY s) GENERATE
            group, ROUND(1000 * Entropy(a.n)), SIZE(Draw(a)), UpTo(a.n), Hash(group);
        DUMP b;
        c = FOREACH (GROUP a ALL) GENERATE datafu.pig.bags.ReverseEnumerate(a.n) AS e;
        DESCRIBE c; DUMP c;
        d = FOREACH (LIMIT a 1) GENERATE n, n + 1 AS m;
        e = FOREACH d GENERATE datafu.pig.util.TransposeTupleToBag(*); DUMP e;"""
    ) == [
        f"(a,1449,2,2,{hashlib.md5(b'a').hexdigest()})",
        f"(b,0,1,1,{hashlib.md5(b'b').hexdigest()})",
        "c: {e: {(n: int,i: long)}}",
        "({(1,3),(2,2),(3,1),(3,0)})",
        "({(n,1),(m,2)})",
    ]
    assert len(starts()) == 1


def test_other_builds_of_piggybank_and_datafu_agree_with_the_native_forms(trotter, starts):
    for jar, package in (PIGGYBANK, "org/apache/pig/piggybank"), (DATAFU, "datafu/pig"):
        with zipfile.ZipFile(shutil.copy(jar, trotter.folder), "a") as archive:
            archive.writestr(f"{package}/Added.class", "added")
    trotter.write("csv/1", 'n,s\n1,"a,b"\n5,c\n')
    trotter.write("csv/2", "n,s\n3,d\n")
    script = """DEFINE Csv CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER');
        a = LOAD 'csv' USING Csv AS (n:long, s:chararray); DUMP a;
        b = FOREACH (GROUP a ALL) GENERATE ROUND(datafu.pig.stats.VAR(a.n)),
            FLATTEN(org.apache.pig.piggybank.evaluation.MaxTupleBy1stField(a));
        DUMP b; rmf out
        STORE a INTO 'out' USING MultiStorage('out', '0');
        c = LOAD 'out/5' AS (n, s); DUMP c;"""
    flag = "-Dudf.import.list=org.apache.pig.piggybank.storage"
    rows = ["(1,a,b)", "(5,c)", "(3,d)", "(3,5,c)", "(5,c)"]
    assert (trotter.lines(script, flag), len(starts())) == (rows, 0)
    assert (trotter.lines("REGISTER *-?.*.jar;" + script, flag), len(starts())) == (rows, 1)


def test_classes_of_pigs_that_have_no_native_form(trotter):
    assert trotter.lines(
        LOAD
        + """DEFINE Quote InvokeForString('java.util.regex.Pattern.quote', 'String');
        DEFINE Sound HiveUDF('soundex');
        STORE a INTO 'orc' USING org.apache.pig.builtin.OrcStorage('-c SNAPPY');
        b = LOAD 'orc' USING org.apache.pig.builtin.OrcStorage; DESCRIBE b;
        c = FOREACH (FILTER b BY n == 2) GENERATE Quote(s), Sound(s); DUMP c;"""
    ) == ["b: {s: chararray,n: int}", r"(\Qb\E,B000)"]


JYTHON = """from java.lang import StringBuilder
import acme.Lacking

@outputSchema("r:chararray")
def backwards(text):
    return StringBuilder(text or acme.Lacking.name()).reverse().toString()

@outputSchemaFunction("same")
def half(n):
    return n / 2

@schemaFunction("same")
def same(input):
    return input

def broken():
    return {}["key"]
"""


def test_jython_files_that_import_java(trotter):
    trotter.write("udfs.py", JYTHON)
    script = f"""REGISTER lacking.jar; REGISTER udfs.py USING jython AS py; {LOAD}
        b = FOREACH a GENERATE py.backwards(CONCAT(s, 'z')), py.half(n); DESCRIBE b; DUMP b;
        c = FOREACH a GENERATE py.broken(); DUMP c;"""
    done = trotter.run(script, "-threads", "2", "-piece_bytes", "4")
    rows = ["b: {r: chararray,n: int}", "(za,0)", "(zb,1)", "(za,1)", "(dnuof,2)"]
    assert done.stdout.splitlines() == rows, done.stderr
    assert done.stderr.startswith("script.pig:4:32: error: py.broken failed: KeyError: 'key'")
    assert "udfs.py:17" in done.stderr
    assert "udfs.py:1:1: error: ImportError: java.lang is Java's" in trotter.error(
        script, env={"PIG_HOME": "/absent"}
    )


def test_a_jar_from_a_remote_store_and_its_outputs_there(trotter, s3):
    s3.write("jars/acme.jar", (trotter.folder / "acme.jar").read_bytes())
    script = """REGISTER 's3://bucket/jars/*.jar';
        STORE a INTO 's3://bucket/jars/pairs' USING acme.Pairs;
        STORE a INTO 's3://bucket/jars/file' USING acme.Direct;"""
    trotter.lines(LOAD + script, env=s3.env | {"XDG_CACHE_HOME": str(trotter.folder / "cache")})
    assert s3.read("jars/pairs/part-m-00000").startswith(b"s=a n=1\n")
    assert s3.read("jars/file").startswith(b"(a,1)\n")
