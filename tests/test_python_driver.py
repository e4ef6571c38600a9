"""Python programs that embed Pig Latin."""

import json
import shutil

import pytest
from conftest import ROOT
from test_piglet import awkward_strings

START = """\
from org.apache.pig.scripting import Pig
LOAD = "a = LOAD 'in' AS (k:chararray, n:int);"
"""


@pytest.fixture
def driver(trotter):
    trotter.name = "driver.py"
    trotter.write("in", "p\t1\nq\t\np\t3\n")
    return trotter


def test_statistics_and_results_in_python_2(driver):
    program = """
import os
stats = Pig.compile('job', LOAD + '''b = FILTER a BY k == '$key';
    STORE a INTO 'all.gz' USING PigStorage(','); STORE b INTO '$out';''').bind(
    {'key': 'p', 'out': 'deep/[some]'}).runSingle()
print stats.isSuccessful(), stats.getReturnCode(), stats.getErrorMessage(), stats.getDuration() >= 0
print [os.path.relpath(path) for path in stats.getOutputLocations()], 7 / 2
print [stats.getNumberRecords(name) for name in 'all.gz', '[some]', 'x']
print stats.getOutputStats().size(), stats.getOutputStats().get(1).getAlias(), stats.result('c')
result = stats.result('b')
print result.getNumberRecords(), os.path.relpath(result.getLocation()), result.getBytes()
print [row.get(1).toString() for row in result.iterator()]
rows = stats.result('a').iterator()
while rows.hasNext():
    row = rows.next()
    print row, row.size(), row.get(1)
"""
    assert driver.lines(START + program) == [
        "True 0 None True",
        "['all.gz', 'deep/[some]'] 3",
        "[3, 2, -1]",
        "2 b None",
        "2 deep/[some] 8",
        "['1', '3']",
        "(p,1) 2 1",
        "(q,) 2 None",
        "(p,3) 2 3",
    ]


def test_ways_to_bind(driver):
    driver.write("job.pig", "%default least 0\na = LOAD 'in'; b = FILTER a BY $1 > $least; DUMP b;")
    program = """
job = Pig.compileFromFile('job.pig')
print([stats.isSuccessful() for stats in job.bind([{'least': 2}, {'least': 3}]).run()])
def local():
    least = 1
    job.bind().runSingle()
local()
job.bind().runSingle()
"""
    assert driver.lines(START + program) == ["(p,3)", "[True, True]", "(p,3)", "(p,1)", "(p,3)"]


def test_a_string_stays_a_string(driver):
    strings = [text for text in awkward_strings() if "\0" not in text] + ["`echo ran`", "'a'", ""]
    driver.write("strings.json", json.dumps(strings))
    program = """
import json
values = {f'p{i}': text for i, text in enumerate(json.load(open('strings.json')))}
script = [LOAD, 'a = LIMIT a 1;', 'def hexed(text: str) -> str: return text.encode().hex()']
for name in values:
    script += [f"%declare copy '${name}'"]
    script += [f"DUMP (FOREACH a GENERATE hexed('${name}'), hexed('$copy'));"]
Pig.compile('\\n'.join(script)).bind(values).runSingle()
"""
    expected = [f"({text.encode().hex()},{text.encode().hex()})" for text in strings]
    assert driver.lines(START + program) == expected


def test_a_bound_value_cannot_widen_a_delete(driver):
    messages = driver.error(START + "Pig.compile('rmf $old').bind({'old': 'in put'}).run()")
    assert "old" in messages and (driver.folder / "in").exists()


def test_standard_input_is_the_scripts(driver):
    program = """Pig.compile("a = LOAD '-'; STORE a INTO '-';").bind().run()"""
    assert driver.lines(START + program, stdin=None, input="x\n") == ["x"]


def test_fs(driver):
    program = """
print([Pig.fs(text) for text in ["mkdir it's;$x", "-test -d it's;$x", '-test -e x', 'rmr x']])
Pig.fs('cat in')
"""
    assert driver.lines(START + program) == ["[0, 0, 1, 1]", "p\t1", "q\t", "p\t3"]
    assert (driver.folder / "it's;$x").is_dir()


def test_settings_and_functions(driver):
    driver.write("udfs.py", "@outputSchema('n:int')\ndef size(text): return len(text)\n")
    driver.write("properties", "three=3\n")
    program = """
@outputSchema('k:chararray')
def doubled(text):
    return text * 2

if __name__ == '__main__':
    Pig.set('one', "it's $1 $a\\\\")
    Pig.define('loud', 'UPPER()')
    Pig.registerJar('unused.jar')
    Pig.registerUDF('udfs.py', 'mine')
    Pig.compile('SET one; SET two; SET four').bind().runSingle({'two': 2})
    Pig.compile('SET three').bind().run('properties')
    Pig.compile(LOAD + 'DUMP (FOREACH a GENERATE loud(doubled(k)), mine.size(k));').bind().run()
"""
    settings = ["one=it's $1 $a\\", "two=2", "four=4", "three=3"]
    assert driver.lines(START + program, "-Dfour=4") == [*settings, "(PP,1)", "(QQ,1)", "(PP,1)"]


def test_own_functions_need_the_guard(driver):
    program = (
        "def f(x): return x\nPig.compile(LOAD + 'DUMP (FOREACH a GENERATE f(k));').bind().run()"
    )
    assert "driver.py:4: error: the script calls the driver's f" in driver.error(START + program)


@pytest.mark.parametrize(
    ("call", "line"), [("explain", "  b = FILTER a BY n > 2"), ("illustrate", "  p | 3")]
)
def test_explain_and_illustrate_store_nothing(driver, call, line):
    script = "b = FILTER a BY n > $least; STORE b INTO 'out';"
    program = f"Pig.compile(LOAD + {script!r}).bind({{'least': 2}}).{call}()"
    assert line in driver.lines(START + program)
    assert not (driver.folder / "out").exists()


def test_describe_runs_nothing(driver):
    program = """Pig.compile(LOAD + "rmf in; STORE a INTO 'out';").bind().describe('a')"""
    assert driver.lines(START + program) == ["a: {k: chararray,n: int}"]
    assert (driver.folder / "in").exists() and not (driver.folder / "out").exists()


@pytest.mark.parametrize(
    "inputs, code", [(["in"], 0), (["missing", "absent"], 2), (["missing", "in"], 3)]
)
def test_failed_jobs_raise_nothing_and_set_the_exit_code(driver, inputs, code):
    program = f"""
job = Pig.compile("a = LOAD '$name'; STORE a INTO '$name.out';")
for stats in job.bind([{{'name': name}} for name in {inputs}]).run():
    print(stats.isSuccessful(), 'driver.py:4: error' in str(stats.getErrorMessage()))
"""
    done = driver.run(START + program)
    assert done.stdout.splitlines() == [f"{name == 'in'} {name != 'in'}" for name in inputs]
    assert done.returncode == code


def test_some_stores_fail(driver):
    program = """
stats = Pig.compile(LOAD + '''b = FOREACH a GENERATE n * 2147483647;
    STORE a INTO 'a'; STORE b INTO 'b';''').bind().runSingle()
print(stats.getReturnCode(), stats.result('a').isSuccessful(), stats.result('b').isSuccessful())
"""
    done = driver.run(START + program)
    assert (done.returncode, done.stdout) == (3, "3 True False\n")


@pytest.mark.parametrize(
    "program, code, message",
    [
        ("Pig.compile('''a = LOAD 'in';\n\nDUMP b;''').bind().run()", 6, "driver.py:5: error: "),
        ("Pig.compile('DUMP $x;').bind({}).run()", 6, "driver.py:3: error: the parameter x"),
        ("Pig.compileFromFile('in').bind().run()", 6, "in:1: error: "),
        ("Pig.compile('').bind([{}, {}]).runSingle()", 6, "driver.py:3: error: runSingle needs"),
        ("raise ValueError('mine')", 6, 'File "driver.py", line 3'),
        ("def (", 6, "SyntaxError"),
        ("import sys; sys.exit(9)", 9, ""),
    ],
)
def test_errors(driver, program, code, message):
    done = driver.run(START + program)
    assert done.returncode == code and message in done.stderr
    assert "trotter_driver" not in done.stderr


def test_arguments_and_ways_to_be_a_driver(driver):
    driver.write("job", "#!/usr/bin/env python3\nimport sys; print(sys.argv, 7 / 2)")
    driver.write("plain", "import sys; print sys.argv")
    assert driver.lines("", "job", "-n", "3") == ["['job', '-n', '3', 'driver.py'] 3.5"]
    assert driver.lines("", "-g", "jython", "plain") == ["['plain', 'driver.py']"]
    assert "without running it" in driver.error("print(1)", "-dryrun")


def test_the_example(driver):
    shutil.copy(ROOT / "examples/links.tsv", driver.folder)
    links = [line.split("\t") for line in (driver.folder / "links.tsv").read_text().splitlines()]
    sources = [source for source, _ in links]
    ranks = dict.fromkeys(sources, 1.0)
    for _ in range(100):
        shares = [(target, ranks[source] / sources.count(source)) for source, target in links]
        ranks = {page: 0.15 + 0.85 * sum(x for to, x in shares if to == page) for page in ranks}
    lines = driver.lines((ROOT / "examples/pagerank.py").read_text())
    found = {page: float(rank) for page, rank in (line[1:-1].split(",") for line in lines)}
    assert found == pytest.approx(ranks, abs=0.005)
