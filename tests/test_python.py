"""Functions in Python: their types, their failures and their workers."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import pytest
from conftest import ROOT

SMALL_BATCHES = ("-batch_rows", "7", "-piece_bytes", "64", "-threads", "3", "-memory", "1")


def over(trotter, rows, schema, generate, code, end="DUMP r;"):
    trotter.write("in", rows)
    load = "LOAD 'in'" + (f" AS ({schema})" if schema else "")
    return f"a = {load};\nr = FOREACH a GENERATE {generate};\n{end}\n{code}\n"


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize(
    "kind, text, shown",
    [
        ("boolean", "true", "True"),
        ("int", "-7", "-7"),
        ("long", "-9223372036854775808", "-9223372036854775808"),
        ("float", "0.5", "0.5"),
        ("double", "1.0E300", "1e+300"),
        ("biginteger", "123456789012345678901234567890", "123456789012345678901234567890"),
        ("bigdecimal", "1.50", "Decimal('1.50')"),
        ("chararray", "zoë\0!", r"'zoë\x00!'"),
        ("bytearray", "a\0b", r"b'a\x00b'"),
        ("(a:chararray, b:{(c:int)})", "(x,{(1),()})", "('x', [(1,), (None,)])"),
        ("map[(a:int, b:int)]", "[k#(1,2)]", "{'k': (1, 2)}"),
        ("{}", "{(1),(2,3)}", "[(b'1',), (b'2', b'3')]"),
    ],
)
def test_values_go_there_and_back(trotter, kind, text, shown):
    code = "def same(x):\n    return x\ndef show(x) -> str:\n    return repr(x)"
    script = over(trotter, f"{text}\n\n", f"x:{kind}", "same(x), show(x), show(same(x))", code)
    assert trotter.lines(script) == [f"({text},{shown},{shown})", "(,None,None)"]


def test_datetimes_keep_their_offset_and_bad_bytes_pass_through(trotter):
    code = "def same(x):\n    return x"
    script = over(trotter, b"\xff\n", "s:chararray", "same(s), same(ToDate('%s'))", code)
    moment = "1969-07-20T20:17:40.001-05:30"
    assert trotter.lines(script % moment) == [f"(\udcff,{moment})"]


@pytest.mark.parametrize(
    "annotation, value, shown",
    [
        ("float", "[1, 2.5, None][n]", ["1.0", "2.5", ""]),
        ("int", "[True, 2.0, 3][n]", ["1", "2", "3"]),
        ("list[int]", "[[None, 1], {2}, range(0)][n]", ["{(),(1)}", "{(2)}", "{}"]),
        ("list[list[int]]", "[[n], []]", [f"{{({{({n})}}),({{}})}}" for n in range(3)]),
        ("tuple[int, str]", "[(1, 'a'), [2, 'b'], None][n]", ["(1,a)", "(2,b)", ""]),
        ("tuple[int, ...]", "(7,) * n", ["()", "(7)", "(7,7)"]),
        ("dict[str, list[str]]", "{n: ['x'] * n}", ["[0#{}]", "[1#{(x)}]", "[2#{(x),(x)}]"]),
        ("'int | None'", "n or None", ["", "1", "2"]),
        ("object", "[2**70, 'a', (1, [2])][n]", [str(2**70), "a", "(1,{(2)})"]),
    ],
)
def test_results_take_the_declared_type(trotter, annotation, value, shown):
    code = f"def f(n: int) -> {annotation}:\n    return {value}"
    script = over(trotter, "0\n1\n2\n", "n:int", "f(n)", code)
    assert trotter.lines(script) == [f"({each})" for each in shown]


@pytest.mark.parametrize(
    "annotation, value, message",
    [
        ("int", "'12'", "the chararray '12' in place of the type long"),
        ("int", "2.5", "the double '2.5' in place of the type long"),
        ("int", "2**70", str(2**70)),
        ("str", "5", "the long '5' in place of the type chararray"),
        ("bytes", "5", "the long '5' in place of the type bytearray"),
        ("bool", "[1]", "a list in place of the type boolean"),
        ("tuple[int, int]", "(1, 2, 3)", "a tuple of 3 fields in place of the type (long,long)"),
        ("list[int]", "[1, 'x']", "the chararray 'x' in place of the type long"),
        ("dict[str, int]", "{None: 1}", "a map with a null key"),
        ("object", "1j", "the complex 1j, for which Pig has no type"),
    ],
)
def test_a_result_of_the_wrong_type_names_the_row(trotter, annotation, value, message):
    code = f"def f(n: int) -> {annotation}:\n    return {value} if n == 2 else None"
    error = trotter.error(over(trotter, "1\n2\n3\n", "n:int", "f(n)", code, "STORE r INTO 'out';"))
    assert "script.pig:4:1: error: f(2) failed" in error and message in error
    assert not (trotter.folder / "out").exists()


@pytest.mark.parametrize(
    "call, message",
    [
        ("f(s)", "argument 1 of f must be long, not chararray"),
        ("f(1.5)", "argument 1 of f must be long, not double"),
        ("f()", "f takes at least 1 argument, not 0"),
        ("f(1, {('x')})", "argument 2 of f must be {(double)}, not {(chararray)}"),
        ("f(1, {(1)}, 3)", "f takes at most 2 arguments, not 3"),
    ],
)
def test_wrong_arguments_are_refused_before_anything_runs(trotter, call, message):
    code = "def f(n: int, more: list[float] = []) -> int:\n    return n"
    error = trotter.error("mkdir early\n" + over(trotter, "x\n", "s:chararray", call, code))
    assert "script.pig:3:" in error and message in error
    assert not (trotter.folder / "early").exists()


def test_parameters_are_built_as_annotated(trotter):
    code = """from typing import NamedTuple, Optional
class Point(NamedTuple):
    x: float
    y: Optional[str]
def f(points: list[Point], xs: list[int], *rest: float) -> str:
    return repr((points, xs, rest))"""
    script = over(trotter, "{(1,a)}\n", "b:{(x:int, y:chararray)}", "f(b, b.x, 1, 2L)", code)
    assert trotter.lines(script) == ["(([Point(x=1.0, y='a')], [1], (1.0, 2.0)))"]


def test_a_star_without_a_schema_passes_each_field(trotter):
    code = "def total(first: int, *rest: int) -> int:\n    return first + sum(rest)"
    script = over(trotter, "1\t2\n3\t4\n5\n6\t7\t8\n", None, "total(*)", code)
    assert trotter.lines(script) == ["(3)", "(7)", "(5)", "(21)"]


def test_each_row_has_its_own_call_and_result(trotter):
    code = (
        "#PYTHON\nseen = []\ndef f() -> list[int]:\n    seen.append(0)\n    return seen\n#ENDPYTHON"
    )
    assert trotter.lines(over(trotter, "a\nb\n", "s", "f()", code)) == ["({(0)})", "({(0),(0)})"]


def test_a_function_hides_a_builtin(trotter):
    code = "def ABS(n: int) -> str:\n    return 'mine'"
    script = over(trotter, "-1\n", "n:int", "ABS(n), org.apache.pig.builtin.ABS(n)", code)
    assert trotter.lines(script) == ["(mine,1)"]


@pytest.mark.parametrize(
    "body, line, message",
    [
        ("raise ValueError('no')", 6, "ValueError: no"),
        ("yield int(s)", 6, "ValueError: invalid literal"),
        ("import sys; sys.exit(0)", 6, "SystemExit"),
        ("next(iter([]))", 4, "StopIteration"),
    ],
)
def test_an_exception_gives_the_line_and_the_arguments(trotter, body, line, message):
    code = f"def f(s, n):\n    if s == 'bad':\n        {body}"
    error = trotter.error(over(trotter, "ok\t1\nbad\t\n", "s:chararray, n:int", "f(s, n)", code))
    assert f"script.pig:{line}:" in error and f"f('bad', null) failed: {message}" in error


@pytest.mark.parametrize("bad", [1, 2, 3])
def test_an_exception_gives_a_lone_argument(trotter, bad):
    code = f"def f(n: int) -> int:\n    return 1 // (n - {bad})"
    error = trotter.error(over(trotter, "1\n2\n3\n", "n:int", "f(n)", code))
    assert f"f({bad}) failed: ZeroDivisionError" in error


@pytest.mark.parametrize(
    "code, place, message",
    [
        ("def f(s):\n    return s +", "script.pig:5:", "SyntaxError"),
        ("import no_such_module", "script.pig:4:", "No module named 'no_such_module'"),
        ("#PYTHON\nx = 1", "script.pig:4:", "no line #ENDPYTHON"),
        ("@outputSchema('n:integer')\ndef f(s):\n    pass", "script.pig:4:", "Did you mean int?"),
    ],
)
def test_bad_code_gives_its_line(trotter, code, place, message):
    error = trotter.error(over(trotter, "x\n", "s", "f(s)", code))
    assert place in error and message in error


@pytest.mark.parametrize(
    "ending, message",
    [
        ("os._exit(3)", "Python exited with status 3"),
        ("os._exit(4) if os.fork() else signal.pause()", "Python exited with status 4"),
        ("os._exit(0)", "Python exited with status 0"),
        ("os.kill(os.getpid(), 11)", "Python was killed by signal 11"),
    ],
)
def test_a_worker_that_dies_stores_nothing_and_leaves_nothing(trotter, ending, message):
    code = f"""import os, signal, subprocess
def f(s):
    print(subprocess.Popen(['sleep', '60']).pid, file=open('child', 'w'), flush=True)
    {ending}"""
    error = trotter.error(over(trotter, "x\n", "s", "f(s)", code, "STORE r INTO 'out';"))
    assert f"f failed: {message}" in error
    assert sorted(os.listdir(trotter.folder)) == ["child", "in", "script.pig"]
    assert_ends(int((trotter.folder / "child").read_text()))


def assert_ends(process_id):
    deadline = time.monotonic() + 30
    while is_running(process_id):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_busy_worker_dies_with_the_engine(trotter):
    code = "import os\ndef f(s):\n    print(os.getpid())\n    while True: pass"
    script = trotter.write("script.pig", over(trotter, "x\n", "s", "f(s)", code))
    with subprocess.Popen(
        [trotter.command, script], cwd=trotter.folder, stderr=subprocess.PIPE
    ) as engine:
        worker = int(engine.stderr.readline())
        engine.send_signal(signal.SIGKILL)
    assert_ends(worker)


def test_a_missing_python_is_named(trotter):
    script = over(trotter, "x\n", "s", "f(s)", "def f(s):\n    pass")
    error = trotter.error(script, env={"PATH": str(trotter.folder)})
    assert "script.pig:4:" in error and "need 'python3', which is not on the PATH" in error


def test_the_python_on_the_path_is_used_and_pyenv_is_followed(trotter):
    for folder in "env/shims", "env/versions/mine/bin", "env/versions/global/bin":
        program = f'#!/bin/sh\nWHICH={folder} exec "{sys.executable}" "$@"\n'
        trotter.write(f"{folder}/python3", program).chmod(0o755)
    trotter.write("env/version", "global\n")
    script = over(trotter, "x\n", "s", "f()", "import os\ndef f():\n    return os.environ['WHICH']")
    env = {"PATH": str(trotter.folder / "env/shims"), "PYENV_VERSION": "", "PYENV_DIR": "."}
    assert trotter.lines(script, env=env) == ["(env/versions/global/bin)"]
    trotter.write(".python-version", "mine\n")
    assert trotter.lines(script, env=env) == ["(env/versions/mine/bin)"]
    assert trotter.lines(script, env={**env, "PYENV_VERSION": "system"}) == ["(env/shims)"]


def test_output_goes_to_standard_error_and_code_is_run_once(trotter):
    code = """#PYTHON
import os
log = open('log', 'a')
log.write('loaded')
def f(s):
    print('printed')
    os.system('echo echoed; cat')
#ENDPYTHON"""
    done = trotter.run(over(trotter, "x\n", "s", "f(s)", code), "-threads", "1")
    assert (done.stdout, done.stderr) == ("()\n", "printed\nechoed\n")
    assert (trotter.folder / "log").read_text() == "loaded"


def test_the_cache_is_private(trotter):
    script = over(trotter, "x\n", "s", "f()", "def f():\n    return 1")
    assert trotter.lines(script, env={"XDG_CACHE_HOME": str(trotter.folder / "c")}) == ["(1)"]
    assert (trotter.folder / "c/trotter").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("flags", [(), SMALL_BATCHES, ("-t", "All")])
def test_aggregates_agree_with_a_model(trotter, flags):
    rows = [(i * i % 101, i % 7, None if i % 5 == 0 else i) for i in range(3000)] + [(-1, 0, None)]
    trotter.write("in", "".join(f"{k}\t{w}\t{'' if x is None else x}\n" for k, w, x in rows))
    script = """a = LOAD 'in' AS (k:int, w:int, x:int);
r = FOREACH (GROUP a BY same(k)) GENERATE group, Weighted(a.w, a.x);
DUMP r;
from collections import defaultdict
def same(k: int) -> int:
    return k
class Weighted:
    def __init__(self):
        self.sums = defaultdict(lambda: 0)
    def add(self, weight: int, x: int):
        self.sums[weight] += x
    def merge(self, other):
        for weight, x in other.sums.items():
            self.add(weight, x)
    def result(self) -> int:
        return sum(weight * x for weight, x in self.sums.items())
"""
    expected = {-1: ""}
    for k, w, x in rows:
        if x is not None:
            expected[k] = expected.get(k, 0) + w * x
    assert trotter.lines(script, *flags) == [f"({k},{v})" for k, v in sorted(expected.items())]


def test_pig_that_looks_like_python_stays_pig(trotter):
    trotter.write("in", "1\t2\n")
    script = """def = LOAD 'in' AS (a:int, b:int);
/*
def hidden(x):
*/
sh true in/*
j = JOIN
def BY (a, b), (LOAD 'in' AS (a:int, b:int)) BY (a, b);
r = FOREACH j GENERATE f($0);
DUMP r
# A comment above Python.
def f(x: int,
y=(
1)) -> int:
# A comment at the margin. */
    return x + \\
y
"""
    assert trotter.lines(script) == ["(2)"]


def test_indented_pig_may_follow_a_function_of_one_line(trotter):
    code = "def f(x): return g()\n  DUMP r;\ndef g():  # no body here\n  return 1"
    assert trotter.lines(over(trotter, "x\n", "s", "f(s)", code, end="")) == ["(1)"]


def registered(trotter, code, dialect="jython"):
    trotter.write("udfs.py", code)
    script = over(trotter, "abc\n", "raw", "py.f(raw)", "")
    return f"REGISTER 'udfs.py' USING {dialect} AS py;\n{script}"


PYTHON_2 = {
    "7 / 2, -7 / 2, 7 / 2.0": "3,-4,3.5",
    "round(2.5), round(-0.5), round(0.125, 2), round(2.675, 2), round(15, -1)": (
        "3.0,-1.0,0.13,2.67,20.0"
    ),
    "10L, 010, 1 <> 2, `1`, ur'\\d'": "10,8,true,1,\\d",
    "None < 0, 'a' > 5, 0 <= None < 3, max(None, 1), sorted([2, None])[0]": "true,true,false,1,",
    "{1: 2}.has_key(1), {1: 2}.keys()[0], list({1: 2}.iteritems()), iter([4]).next()": (
        "true,1,{(1,2)},4"
    ),
    "range(2) + map(long, ['3']) + zip([4])[:1], filter(str.isdigit, 'a1')": "{(0),(1),(3),(4)},1",
    "sorted([1, 2], lambda a, b: cmp(b, a)), reduce(lambda a, b: a + b, xrange(4))": "{(2),(1)},6",
    "map(lambda (a, b): a + b, [(1, 2)]), isinstance(u'', basestring)": "{(3)},true",
    "str(0.1 + 0.2), str(2.0), unicode('é', 'utf-8'), unichr(233)": "0.3,2.0,é,é",
    "'x' + u'é'.encode('utf-8'), len(u'é'.encode('utf-8')), u'aé'.encode('ascii', 'ignore')": (
        "xé,2,a"
    ),
    "'%s %.1f' % (2 / 3.0, 0.26)": "0.666666666667 0.3",
    "'{0} {x:.1f}'.format(0.1 + 0.2, x=0.26)": "0.3 0.3",
    "'6869'.decode('hex'), bytearray(u'hi'.encode('utf-8')), raw.tostring()": "hi,hi,abc",
    "hashlib.md5('a').hexdigest()[:4], base64.b64encode('hi'), math.floor(2.5)": "0cc1,aGk=,2.0",
    "urllib.quote('a b'), urlparse('http://h/p').netloc, StringIO('s').read()": "a%20b,h,s",
    "string.lowercase[:2], sys.maxint > 0, datetime.strptime('2020', '%Y').year": "ab,true,2020",
}


def test_python_2_expressions_keep_their_meaning(trotter):
    results = ", ".join(f"({each})" for each in PYTHON_2)
    code = f"""import base64, hashlib, math, string, sys, urllib
from cStringIO import StringIO
from datetime import datetime
from urlparse import urlparse
def f(raw):
    return [{results}]
"""
    expected = ",".join(f"({each})" for each in PYTHON_2.values())
    assert trotter.lines(registered(trotter, code)) == [f"({{{expected}}})"]


def test_python_2_statements_run_in_siblings_too_and_keep_their_lines(trotter):
    trotter.write("sibling.py", "def half(n):\n\tprint 'halving', n\n        n /= 2\n\treturn n\n")
    code = """import sys, sibling
def f(raw):
    try:
        raise ValueError, 'inner'
    except ValueError, e:
        print >>sys.stderr, e.message
    raise KeyError, sibling.half(7)
"""
    for _ in "converted", "cached":
        error = trotter.error(registered(trotter, code))
        assert error.startswith(
            "inner\nhalving 7\nudfs.py:7:5: error: py.f('abc') failed: KeyError: 3"
        )


@pytest.mark.parametrize("sign", ["from __future__ import division", "name = f'{1}'"])
def test_a_file_that_asks_for_true_division_gets_it(trotter, sign):
    assert trotter.lines(registered(trotter, f"{sign}\ndef f(raw): return 7 / 2")) == ["(3.5)"]


@pytest.mark.parametrize(
    "code, message",
    [
        ("print 1\n\nx = = 2\n", "udfs.py:3:1: error: SyntaxError"),
        ("@outputSchema('n:int')\ndef f(raw): return 'x'", "py.f('abc') failed"),
        ("@outputSchema('n:int')\ndef f(raw): return 2**40", str(2**40)),
    ],
)
def test_a_registered_file_that_cannot_work_says_why(trotter, code, message):
    assert message in trotter.error(registered(trotter, code))


def test_registering_what_is_not_there(trotter):
    assert "cannot read 'none.py'" in trotter.error("REGISTER 'none.py' USING jython;")
    assert "groovy are not supported" in trotter.error(registered(trotter, "", "groovy"))


def test_a_registered_file_may_be_made_by_the_script(trotter):
    script = registered(trotter, "def f(raw): return 1").replace("udfs.py", "copy.py")
    assert trotter.lines("cp udfs.py copy.py\n" + script) == ["(1)"]


def test_a_key_is_worked_out_once_for_each_row(trotter):
    trotter.write("in", "1\n1\n2\n3\n")
    for rest, expected in ("SUM(a.n)", [2, 5]), ("COUNT(d)", [1, 2]):
        script = f"""a = LOAD 'in' AS (n:int);
r = FOREACH (GROUP a BY pair()) {{ d = DISTINCT a.n; GENERATE COUNT(a), {rest}; }}
DUMP r;
import itertools
def pair(calls=itertools.count()) -> int:
    print('called')
    return next(calls) // 2
"""
        done = trotter.run(script)
        assert done.stdout.splitlines() == [f"(2,{each})" for each in expected]
        assert done.stderr == "called\n" * 4


def test_the_example(trotter, seconds_by_folder):
    expected = [f"({name},{float(median(times))})" for name, times in seconds_by_folder]
    assert trotter.lines((ROOT / "examples/inline_python.pig").read_text()) == expected
