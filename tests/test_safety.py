"""The table in docs/safety.md, row by row: by default, under -strict and under -lenient.

Kills and failing disks are in test_faults.py, limits in test_limits.py, and spilling in
test_large.py.
"""

import bz2
import gzip
import os
import resource
import signal

import pytest

INT, LONG = 2**31 - 1, 2**63 - 1
EXCEL, JSON = "CSVExcelStorage()", "JsonLoader('a:int, b:int')"


def load(schema=None, loader="PigStorage()"):
    return f"(LOAD 'in' USING {loader}" + (f" AS ({schema}))" if schema else ")")


def dump(schema=None, loader="PigStorage()", generate="*"):
    return f"DUMP (FOREACH {load(schema, loader)} GENERATE {generate});"


def value(schema, expression):
    return dump(schema, generate=expression)


def total(function):
    return f"a = {load('n:long')}; DUMP (FOREACH (GROUP a ALL) GENERATE {function}(a.n));"


def nan_keys(statement):
    return f"a = {load('x:double')}; b = {load('x:double')}; DUMP ({statement});"


# Each is a script, its input, and the rows; then, in the later lists, words of the message.
RIGHT = [
    (total("AVG"), f"{LONG}\n{LONG}\n", "(9.223372036854776E18)"),
    (value("n:int", "n % -1"), f"{-INT - 1}", "(0)"),
    (dump("t:datetime"), "20240304\n 2024-03-04 \n", "(2024-03-04T00:00:00.000Z) " * 2),
    (dump("b:boolean"), " true \n", "(true)"),
    (dump("x:float"), "-Infinity\n", "(-Infinity)"),
    *[
        (script, text.replace("\n", end).encode(encoding), "(1,2) (3,4)")
        for script, text in [
            (dump("a:int, b:int"), "1\t2\n3\t4\n"),
            (dump("a:int, b:int", EXCEL), "1,2\n3,4\n"),
            (dump(None, "Csv()"), "a,b\n1,2\n3,4\n"),
            (dump(None, JSON), '{"a":1,"b":2}\n{"a":3,"b":4}\n'),
        ]
        for end, encoding in [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16")]
    ],
    (dump("a", "PigStorage(',', '-encoding latin1')"), b"\xe9\n", "(é)"),
    (dump(None, JSON), '{"b":1,"a":2}\n{"b":1}\n{"x":1,"y":2}\n', "(2,1) (,1) (1,2)"),
    (nan_keys("ORDER a BY x"), "NaN\nInfinity\n1\n", "(1.0) (Infinity) (NaN)"),
    (nan_keys("DISTINCT a"), "NaN\n1\nNaN\n", "(1.0) (NaN)"),
    (nan_keys("JOIN a BY x, b BY x"), "NaN\n", "(NaN,NaN)"),
    (nan_keys("JOIN a BY x, b BY x USING 'replicated'"), "NaN\n", "(NaN,NaN)"),
    (dump("tags, n:int", "PigStorage(',')"), "a;b,1\nc;d,2\n", "(a;b,1) (c;d,2)"),
]

NOTED = [
    *[
        (dump(f"x:{kind}"), f"{text}\n", "()", f"became null: '{text}' in the field x at in:1")
        for kind, text in [
            ("int", "n/a"),
            ("int", "3000000000"),
            ("double", "12,5"),
            ("datetime", "31/01/2024"),
            ("boolean", "yes"),
            ("map[]", "[a]"),
        ]
    ],
    (dump("n:int"), "1.5\n", "(1)", "a fraction was cut off"),
    (dump("x:float"), "1e39\n", "(Infinity)", "became infinite: '1e39' in the field x at in:1"),
    (dump("x:double"), "-1e309\n", "(-Infinity)", "became infinite"),
    (value("x:double", "(float)x"), "1e39\n", "(Infinity)", "became infinite"),
    (value("n:int", "n / 0"), "1\n", "()", "division by zero"),
    (value("x:double", "x / 0"), "1\n", "()", "division by zero"),
    (dump(None, JSON), '{"a":1\n', "(,)", "not a JSON object"),
    (dump(None, "CommonLogLoader()"), "x\n", "", "at in:1"),
    (dump(None, "MyRegExLoader('(a)')"), "a\nb\n", "(a)", "at in:2"),
    (dump("a, n:int"), "name\tage\nx\t1\n", "(name,) (x,1)", "SKIP_INPUT_HEADER"),
    (dump("name, city"), "Name\tCity\nx\ty\n", "(Name,City) (x,y)", "looks like a header"),
    (dump("a, n:int"), "Report\n\nx\t1\n", "(Report,) (,) (x,1)", "looks like a title"),
    (dump("a, n:int"), "x\t1\n\n", "(x,1) (,)", "a blank line"),
    (dump("a, n:int", EXCEL), "x,1\ny\n", "(x,1) (y,)", "too short gave null: 'y' at in:2"),
    (dump("a, b", "PigStorage(',')"), '"x,y",1\n', '("x,y")', "CSVExcelStorage"),
    (dump("a, x:double", "PigStorage(',')"), "a;1,5\nb;2,5\n", "(a;1,5.0) (b;2,5.0)", "semicolons"),
    (f"DUMP (DISTINCT {load('a')});", b"\xe9\n\xe8\n", "(\udce8) (\udce9)", "not UTF-8"),
    (dump(None, "Csv()"), b"a,b\n\xe9,1\n", "(\udce9,1)", "not UTF-8"),
    (value(None, "'é'").encode("latin1"), "1\n", "(\udce9)", "Save the script as UTF-8"),
    (f"DUMP (FILTER {load('n:int')} BY n == null);", "1\n\n", "", "comparison with null"),
    (f"DUMP (FILTER {load()} BY $0 < $1);", "10\t9\n", "(10,9)", "compared as text"),
    (f"a = LIMIT {load()} 1;", "1\n", "", "no output"),
    (f"STORE (FOREACH {load()} GENERATE ('a,b', 1)) INTO '-';", "1\n", "(a,b,1)", "load back"),
]

# The rows are those of Pig, and of -lenient.
REFUSED = [
    (value("n:int", "n + 1"), INT, f"({-INT - 1})", "overflow"),
    (value("n:int", "n - 2"), -INT, f"({INT})", "overflow"),
    (value("n:long", "n * 2"), LONG, "(-2)", "overflow"),
    (value("n:long", "n / -1"), -LONG - 1, f"({-LONG - 1})", "overflow"),
    (value("n:int", "-n"), -INT - 1, f"({-INT - 1})", "overflow"),
    (value("n", "n + 1"), INT, f"({-INT - 1})", "overflow"),
    (value("n:int", "ABS(n)"), -INT - 1, f"({-INT - 1})", "overflow"),
    (value("x:float", "ROUND(x)"), "3e9", f"({INT})", "overflow"),
    (value("n:long", "(int)n"), 2**32 + 5, "(5)", "overflow"),
    (value("x:double", "(long)x"), "1e30", f"({LONG})", "overflow"),
    (value("n:biginteger", "(long)n"), 2**64 + 5, "(5)", "overflow"),
    (total("SUM"), f"{LONG}\n{LONG}\n", "(-2)", "overflow"),
    *[
        (script, "a,b\tc\n", rows, "CSVExcelStorage")
        for script, rows in [
            (f"STORE {load()} INTO '-' USING PigStorage(',');", "a,b,c"),
            (f"STORE (FOREACH {load()} GENERATE 'a\\nb', 1) INTO '-';", "a b 1"),
            (f"DUMP (STREAM (FOREACH {load()} GENERATE 'a\\tb', 1) THROUGH `cat`);", "(a,b,1)"),
        ]
    ],
    (dump("a, n:int"), "a,1\nb,2\n", "(a,1,) (b,2,)", "separated by commas"),
    (dump("a, b", generate="a"), "a|1\nb|2\n", "(a|1) (b|2)", "separated by bars"),
    (dump("a, n:int", EXCEL), "a;1\nb;2\n", "(a;1,) (b;2,)", "separated by semicolons"),
]

FAILING_FUNCTION = (
    f"def f(n: int) -> int:\n    return 1 // n\n\na = FOREACH {load('n:int')} GENERATE f(n);"
)
STOPPED = [
    ("a = LOAD 'in' USING CSVExcelStorage(',', 'YES_MULTILINE');", 'a,b\n"c,d\ne,f\n', "at in:2"),
    ("a = LOAD 'in' USING Csv();", 'a,b\n"c,d\ne,f\n', "at in:2"),
    ("a = LOAD 'in.gz';", gzip.compress(b"1\n" * 999, mtime=0)[:-9], "'in.gz' is cut short"),
    ("a = LOAD 'in.bz2';", bz2.compress(b"1\n")[:20] + bytes(20), "'in.bz2' is c"),
    ("a = LOAD 'in.bz2';", "1\n", "'in.bz2' is corrupt"),
    ("a = LOAD 'in'; STORE a INTO './out/';", "1\n", "clashes"),
    ("a = LOAD 'in'; STORE a INTO 'link/out';", "1\n", "clashes"),
    ("rmf in\na = LOAD 'in' oops;", "1\n", "expected"),
    ("rmf in\na = FOREACH (LOAD 'in.gz' AS (s:chararray)) GENERATE s * 2;", "1\n", "chararray"),
    ("rmf in\na = LOAD 'absent';", "1\n", "does not exist"),
    ("%declare day ''\nrmf in/$day/\na = LOAD 'in';", "1\n", "the parameter day is empty"),
    (f"\na = STREAM {load()} THROUGH `sh -c 'exit 3'`;", "1\n", "script.pig:2:"),
    (f"a = STREAM {load()} THROUGH `sh -c 'echo why$((1+1)) >&2; exit 3'`;", "1\n", "why2"),
    (FAILING_FUNCTION, "0\n", "f(0)"),
]


def outcomes(trotter, script, content):
    """By default, under -strict and under -lenient: the rows or None, and the messages."""
    content = content if isinstance(content, bytes) else str(content)
    for name in "in", "in.gz", "in.bz2":
        trotter.write(name, content)
    for flags in [], ["-strict"], ["-lenient"]:
        done = trotter.run(script, *flags)
        assert 0 <= done.returncode < 126, done.stderr
        yield None if done.returncode else done.stdout.split(), done.stderr


@pytest.mark.parametrize(("script", "content", "rows"), RIGHT)
def test_right(trotter, script, content, rows):
    assert list(outcomes(trotter, script, content)) == [(rows.split(), "")] * 3


@pytest.mark.parametrize(("script", "content", "rows", "words"), NOTED)
def test_noted(trotter, script, content, rows, words):
    usual, strict, lenient = outcomes(trotter, script, content)
    assert usual == lenient and usual[0] == rows.split()
    assert "note: " in usual[1] and words in usual[1]
    assert strict[0] is None and "error: " in strict[1] and words in strict[1]


@pytest.mark.parametrize(("script", "content", "rows", "words"), REFUSED)
def test_refused_unless_lenient(trotter, script, content, rows, words):
    usual, strict, lenient = outcomes(trotter, script, content)
    assert usual == strict and usual[0] is None
    assert words in usual[1] and "-lenient" in usual[1]
    assert lenient[0] == rows.split() and "note: " in lenient[1] and words in lenient[1]


@pytest.mark.parametrize(("script", "content", "words"), STOPPED)
def test_stopped(trotter, script, content, words):
    (trotter.folder / "link").symlink_to(".")
    for rows, messages in outcomes(trotter, script + "STORE a INTO 'out';", content):
        assert rows is None and words in messages
        assert sorted(os.listdir(trotter.folder)) == ["in", "in.bz2", "in.gz", "link", "script.pig"]


@pytest.mark.parametrize("text", ["New York", "O'Hare", "x', 1, '", "a;b", "-- /*", "a\nb"])
def test_a_parameter_stays_one_string(trotter, text):
    trotter.write("in", "1\n")
    assert trotter.run(value(None, "'$v'"), "-p", f"v={text}").stdout == f"({text})\n"


@pytest.mark.parametrize(
    ("statement", "surroundings", "words"),
    [
        ("DUMP a;", lambda: os.close(1), "cannot write to standard output"),
        ("DESCRIBE a;", lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1), "No space left"),
        (
            "STORE a INTO 'out';",
            lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            "File too large",
        ),
        (
            "STORE (STREAM a THROUGH `false`) INTO 'out';",
            lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
            "status 1",
        ),
    ],
    ids=["closed", "full", "file-size", "children-ignored"],
)
def test_what_the_process_inherits_hides_no_failure(trotter, statement, surroundings, words):
    trotter.write("in", "1\n" * 1000)
    script = f"a = ORDER {load('n')} BY n; {statement}"
    assert words in trotter.error(script, "-memory", "1", preexec_fn=surroundings)
    assert sorted(os.listdir(trotter.folder)) == ["in", "script.pig"]


@pytest.mark.parametrize(
    ("end", "encoding"),
    [("\r\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8")],
)
def test_scripts_saved_on_other_systems(trotter, end, encoding):
    def saved(text):
        return text.replace("\n", end).encode(encoding)

    trotter.write("in", "1\n")
    trotter.write("values", saved("town = Évora\n# a comment\n"))
    trotter.write("properties", saved("key=value\n"))
    trotter.write("macros.pig", saved("DEFINE top(r) RETURNS o {\n$o = LIMIT $r 1;\n};\n"))
    trotter.write("child.pig", saved("SET key\n"))
    script = """%default n 2
        IMPORT 'macros.pig'; -- a comment
        a = LOAD 'in' AS (x:int);
        b = top(a);
        DUMP (STREAM (FOREACH b GENERATE twice(x) + $n, '$town') THROUGH `cat \\\n -`)
        exec child.pig\ndef twice(n: int) -> int:\n    return 2 * \\\n        n\n"""
    flags = ["-strict", "-m", "values", "-P", "properties"]
    assert trotter.lines(saved(script), *flags) == ["(4,Évora)", "key=value"]
