"""FOR, IF and WHILE: what runs, what is kept, and what is refused."""

import random
import resource
import shutil
import subprocess
from collections import Counter

import pytest
from conftest import ROOT

NUMBERS = "n = LOAD 'n' AS (v:int);\n"
COUNTER = NUMBERS + "c = FOREACH (GROUP n ALL) GENERATE 0 AS i, COUNT(n) AS size;\n"
STEP = "c = FOREACH c GENERATE i + 1 AS i, size;"
MODES = [(), ("-t", "All"), ("-memory", "1", "-batch_rows", "2", "-piece_bytes", "16")]


@pytest.fixture(autouse=True)
def numbers(trotter):
    trotter.write("n", "1\n2\n3\n")


def show(expression):
    return f"shown = FOREACH c GENERATE {expression}; DUMP shown;"


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("(a, 'b c', -1.5, $0)", ["a", "b c", "-1.5", "$0"]),
        ("()", []),
        ("-1..1", ["-1", "0", "1"]),
        ("(1 + 1)..${last} - 1", ["2", "3"]),
        ("1..0", []),
        ("9223372036854775806L..9223372036854775807L", [str(2**63 - 2), str(2**63 - 1)]),
        ("FIELDS(c)", ["i", "size"]),
        ("FIELDS(FOREACH c GENERATE i + 1, size)", ["$0", "size"]),
    ],
)
def test_items(trotter, items, expected):
    script = COUNTER + f"for x in {items} {{ {show(chr(39) + '$x' + chr(39))} }}"
    assert trotter.lines(script, "-p", "last=4") == [f"({item})" for item in expected]


@pytest.mark.parametrize(("size", "word"), [(3, "three"), (4, "four"), (5, "other")])
def test_else_if(trotter, size, word):
    trotter.write("n", "1\n" * size)
    script = """IF (c.size == 3) { r = FOREACH c GENERATE 'three'; STORE r INTO 'out'; }
        ELSE IF (1 > 2) { DUMP missing; }
        ELSE IF (c.size == SIZE({(1), (2), (3), (4)})) {
            r = FOREACH c GENERATE 'four'; STORE r INTO 'out';
        } ELSE { r = FOREACH c GENERATE 'other' AS word; STORE r INTO 'out'; }
        back = LOAD 'out'; DUMP back; DUMP r;"""
    assert trotter.lines(COUNTER + script) == [f"({word})"] * 2


def test_the_words_stay_names(trotter):
    script = """DEFINE while(r) RETURNS void { STORE $r INTO 'out'; };
        IF (true) { for = FILTER n BY v > 1; }
        else = FOREACH for { fields = v; GENERATE fields; }
        while(else);"""
    trotter.lines(NUMBERS + script)
    assert trotter.stored("out") == ["2", "3"]


def test_unrolled_stores_and_a_condition_share_one_scan(trotter):
    script = """n = LOAD '/dev/stdin' AS (v:int);
        FOR i IN 1..3 { r = FILTER n BY v >= $i; STORE r INTO 'out$i'; }
        c = FOREACH (GROUP n ALL) GENERATE COUNT(n) AS size;
        IF (c.size == 3) { DUMP c; }"""
    assert trotter.lines(script, stdin=None, input="1\n2\n3\n") == ["(3)"]
    assert [len(trotter.stored(f"out{i}")) for i in (1, 2, 3)] == [3, 2, 1]


@pytest.mark.parametrize("flags", MODES)
@pytest.mark.parametrize("extra", ["", "DUMP c;"])
def test_an_invariant_is_read_once(trotter, flags, extra):
    script = f"""DEFINE add(state, rows) RETURNS next {{
            sum = FOREACH (GROUP $rows ALL) GENERATE SUM($rows.v) AS total;
            $next = FOREACH $state GENERATE i + sum.total AS i, size;
        }};
        once = LOAD '/dev/stdin' AS (v:long);
        c = FOREACH c GENERATE 0L AS i, size;
        WHILE (c.i < 50) {{ c = add(c, once); {extra} }}
        DUMP c;"""
    lines = trotter.lines(COUNTER + script, *flags, stdin=None, input="4\n6\n")
    assert lines == [f"({i},3)" for i in range(10, 51, 10) if extra] + ["(50,3)"]


def test_a_pipe_that_a_condition_read_can_be_read_again(trotter):
    script = COUNTER.replace("'n'", "'/dev/stdin'") + "IF (c.size == 2) { DUMP n; }"
    assert trotter.lines(script, stdin=None, input="7\n8\n") == ["(7)", "(8)"]


def test_no_round_is_worked_out_twice(trotter):
    script = """DEFINE log `tee -a log`;
        WHILE (c.i < 5) {
            c = STREAM (FOREACH c GENERATE i + 1, size) THROUGH log AS (i:int, size:long);
        }
        DUMP c;"""
    assert trotter.lines(COUNTER + script) == ["(5,3)"]
    assert (trotter.folder / "log").read_text() == "".join(f"{i}\t3\n" for i in range(1, 6))


@pytest.mark.parametrize("flags", MODES)
def test_a_body_sees_the_sample_that_its_condition_saw(trotter, flags):
    trotter.write("n", "".join(f"{i}\n" for i in range(2000)))
    script = """some = FOREACH (SAMPLE n 0.5) GENERATE v; STORE some INTO 'before';
        c = FOREACH (GROUP some ALL) GENERATE SUM(some.v) AS total;
        IF (c.total > 0) { STORE some INTO 'within'; DUMP c; }"""
    lines = trotter.lines(NUMBERS + script, *flags)
    assert trotter.stored("before") == trotter.stored("within")
    assert lines == [f"({sum(map(int, trotter.stored('within')))})"]


@pytest.mark.parametrize("flags", MODES)
def test_aliases_of_earlier_rounds_stay_readable(trotter, flags):
    script = f"""seen = FOREACH c GENERATE i;
        WHILE (c.i < 4) {{
            IF (c.i == 1) {{ early = FOREACH n GENERATE v + c.i; }}
            IF (c.i > 0) {{ seen = UNION seen, (FOREACH previous GENERATE i * 10); }}
            previous = c; {STEP}
            FOR k IN (a, b) {{ IF (c.i == 4) {{ last_$k = previous; }} }}
        }}
        DUMP early; DUMP last_b; seen = ORDER seen BY $0; DUMP seen;"""
    expected = ["(2)", "(3)", "(4)", "(3,3)", "(0)", "(0)", "(10)", "(20)"]
    assert trotter.lines(COUNTER + script, *flags) == expected


@pytest.mark.parametrize("flags", MODES)
def test_nested_and_untyped_rows_are_kept(trotter, flags):
    trotter.write("rows", "[k#1]\t{(1),(2)}\n\t\n[]\t{}\textra\n")
    script = f"""bare = LOAD 'rows'; typed = LOAD 'rows' AS (m:map[], b:{{(x:int)}});
        groups = GROUP n BY v % 2; DUMP bare; DUMP typed; DUMP groups;
        WHILE (c.i < 2) {{
            FOR r IN (bare, typed, groups) {{ DUMP $r; }}
            bare = FILTER bare BY true; typed = FILTER typed BY true; {STEP}
        }}
        DUMP bare; DUMP typed; DUMP groups;"""
    lines = trotter.lines(COUNTER + script, *flags)
    assert lines == lines[:8] * 4


def test_a_loop_in_a_macro_and_a_script_in_a_loop(trotter):
    trotter.write("other.pig", COUNTER + f"WHILE (c.i < 2) {{ {STEP} }} DUMP c;")
    script = """DEFINE climb(from, top) RETURNS to {
            at = $from;
            WHILE (at.i < $top) { at = FOREACH at GENERATE i + 1 AS i, size; }
            IF (at.i < 0) { $to = $from; } ELSE IF (at.i > 0) { $to = at; }
        };
        FOR top IN (3, 6) { c = climb(c, $top); exec other.pig; DUMP c; }"""
    assert trotter.lines(COUNTER + script) == ["(2,3)", "(3,3)", "(2,3)", "(6,3)"]


def test_a_round_may_load_what_it_stored(trotter):
    script = f"""WHILE (c.i < 3) {{
            {STEP} STORE c INTO 'state' USING PigStorage('\\t', '-overwrite true');
            c = LOAD 'state' AS (i:int, size:long);
        }}"""
    trotter.lines(COUNTER + script)
    assert trotter.stored("state") == ["3\t3"]


def test_quit_ends_the_script(trotter):
    script = f"WHILE (true) {{ {STEP} DUMP c; IF (c.i == 2) {{ quit; }} }} DUMP n;"
    assert trotter.lines(COUNTER + script) == ["(1,3)", "(2,3)"]


def test_a_body_that_does_not_run_decides_nothing(trotter):
    trotter.write("taken/part", "")
    script = """absent = LOAD 'absent' AS (v:int);
        IF (c.size > 9) { rm n; STORE absent INTO 'taken'; STORE c INTO 'out'; }
        WHILE (c.size > 9) { c = FOREACH c GENERATE i, size + absent.v AS size; }
        IF (c.size > 9) {
            %declare touched `touch touched`
        }
        STORE n INTO 'out';"""
    trotter.lines(COUNTER + script)
    assert trotter.stored("out") == ["1", "2", "3"]
    assert not (trotter.folder / "touched").exists()


def test_the_data_may_choose_a_schema_or_a_macro(trotter):
    script = """IF (c.size == 3) { r = FOREACH n GENERATE v AS a; } ELSE { r = c; }
        FOR field IN FIELDS(r) { s = FOREACH r GENERATE '$field'; }
        IF (c.size == 3) { DEFINE m(r) RETURNS t { $t = LIMIT $r 1; }; }
        ELSE { DEFINE m(r) RETURNS t { $t = LIMIT $r 2; }; }
        t = m(s); DUMP t;"""
    assert trotter.lines(COUNTER + script) == ["(a)"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("IF (c.size > 9) { DUMP missing; }", "no relation named missing"),
        ("IF (c.size > 0) { } ELSE { r = FILTER; }", "expected"),
        ("WHILE (c.i < 1) { c = FOREACH c GENERATE typo AS i; }", "typo"),
        (f"WHILE (c.i < 1) {{ {STEP} }} {show('typo')}", "typo"),
        (f"WHILE (c.i < 1) {{ {STEP} }} STORE c INTO 'n';", "already exists"),
        ("IF (c.size) { }", "must be boolean"),
        ("IF (size > 1) { }", "only constants and scalars"),
        ("WHILE (1 < 2) { }", "would never end"),
        ("ELSE { }", "does not follow"),
        ("FOR i IN 1..2 { DUMP n;", "never closed"),
        ("FOR i IN n { }", "FOR takes a list"),
        ("FOR i, j IN 1..2 { }", "second variable"),
        ("FOR i IN 1..c.size { }", "use WHILE"),
        ("FOR i IN 1..2 { STORE n INTO 'same'; }", "clashes"),
        ("FOR i IN 1..10001 { }", "limit of 10000 rounds"),
        ("FOR i IN -9223372036854775807L..9223372036854775807L { }", "limit of 10000 rounds"),
        ("FOR i IN 1..101 { FOR j IN 1..100 { } }", "with the loops around it"),
        ("FOR i IN 1..2 { } STORE n INTO '$i';", "parameter i has no value"),
    ],
)
def test_mistakes_are_found_before_anything_runs(trotter, script, message):
    assert message in trotter.error(COUNTER + "STORE n INTO 'first'; exec;\n" + script)
    assert not (trotter.folder / "first").exists()


def test_an_error_names_the_line_and_the_variables(trotter):
    script = """FOR name, type IN FIELDS(c) { FOR k IN 1..3 {
            r = FOREACH c GENERATE $name, $k AS k;
            ASSERT r BY $name + k < 5, 'too large'; STORE r INTO 'out/$name$k';
        } }"""
    error = trotter.error(COUNTER + script, "-stop_on_failure")
    assert "script.pig:5:" in error
    assert "the round with k = 2" in error
    assert "the round with name = size and type = long" in error


def test_a_failing_condition_names_the_round_and_ends_the_script(trotter):
    script = f"WHILE (c.i < 9) {{\n{STEP} ASSERT c BY i < 3, 'stop'; }} STORE n INTO 'out';"
    error = trotter.error(COUNTER + script)
    assert "script.pig:4:" in error
    assert "round 3 of this loop" in error
    assert not (trotter.folder / "out").exists()


def test_a_scalar_with_two_rows_is_an_error(trotter):
    assert "more than one row" in trotter.error(NUMBERS + "IF (n.v > 0) { DUMP n; }")


def test_one_note_counts_all_rounds(trotter):
    script = "WHILE (c.i < 37) { c = FOREACH c GENERATE i + 1 AS i, 1L / (i - i) AS size; }"
    done = trotter.run(COUNTER + script)
    assert done.stderr.count("note:") == 1
    assert "37" in done.stderr


def test_dryrun_unrolls_and_decides_nothing(trotter):
    script = """DEFINE m(r) RETURNS t { $t = LIMIT $r 2; };
        FOR i IN 1..2 { r$i = m(n); }
        IF (c.size > 9) { r = c; } ELSE IF (c.size > 1) { r = m(r2); } ELSE { r = n; }
        DUMP r;"""
    trotter.lines(COUNTER + script, "-dryrun")
    expanded = (trotter.folder / "script.pig.expanded").read_text()
    assert "r1 = LIMIT n 2;\nr2 = LIMIT n 2;\n" in expanded
    assert trotter.lines(expanded) == ["(1)", "(2)"]


def test_rows_of_earlier_rounds_are_freed(trotter):
    """Each spilled relation has a file, so rows that were not freed would use up the files."""
    script = """DEFINE step(r) RETURNS t { own = $r; $t = FOREACH own GENERATE i + 1 AS i; };
        WHILE (c.i < 300) { c = step(c); } DUMP c;"""
    few_files = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))}
    assert trotter.lines(COUNTER + script, "-memory", "1", **few_files) == ["(300)"]


@pytest.mark.parametrize("flags", MODES)
def test_components_of_a_random_graph(trotter, flags):
    chance = random.Random(1)
    edges = [(chance.randrange(150), chance.randrange(150)) for _ in range(120)]
    edges += [(b, a) for a, b in edges] + [(a, a) for a in range(150)]
    trotter.write("edges", "".join(f"{a}\t{b}\n" for a, b in edges))
    lowest = list(range(150))
    for a, b in edges * 150:
        lowest[a] = min(lowest[a], lowest[b])
    script = """edges = LOAD 'edges' AS (a:int, b:int);
        label = DISTINCT (FOREACH edges GENERATE a AS node, a AS low);
        sums = FOREACH (GROUP label ALL) GENERATE SUM(label.low) AS now, -1L AS before;
        WHILE (sums.now != sums.before) {
            offers = JOIN edges BY b, label BY node;
            label = FOREACH (GROUP offers BY a) GENERATE group AS node, MIN(offers.low) AS low;
            sums = FOREACH (GROUP label ALL) GENERATE SUM(label.low) AS now, sums.now AS before;
        }
        DUMP label;"""
    assert trotter.lines(script, *flags) == [f"({a},{low})" for a, low in enumerate(lowest)]


def test_a_union_gathers_the_rows_of_every_round(trotter):
    trotter.write("n", "1\n" * 40000)
    script = f"""log = FOREACH n GENERATE 0 AS v;
        WHILE (c.i < 6) {{ {STEP} log = UNION log, (FOREACH n GENERATE c.i AS v); }}
        counts = FOREACH (GROUP log BY v) GENERATE group, COUNT(log); DUMP counts;"""
    assert trotter.lines(COUNTER + script) == [f"({i},40000)" for i in range(7)]


def test_kept_groups_reach_a_command_in_order(trotter):
    trotter.write("n", "".join(f"{i}\n" for i in range(150000)))
    script = """keys = FOREACH (GROUP n BY v) GENERATE group;
        c = FOREACH (GROUP keys ALL) GENERATE COUNT(keys) AS size;
        IF (c.size > 0) { s = STREAM keys THROUGH `cat`; STORE s INTO 'out'; }"""
    trotter.lines(NUMBERS + script)
    assert trotter.stored("out") == [str(i) for i in range(150000)]


# ---- The examples ----


def run_example(trotter, *arguments):
    shutil.copytree(ROOT / "examples", trotter.folder, dirs_exist_ok=True)
    command = [trotter.command, *arguments]
    return subprocess.check_output(command, cwd=trotter.folder, text=True).splitlines()


def test_the_report_is_right_as_a_loop_and_in_piglet(trotter):
    run_example(trotter, "-p", "out=loop", "report.pig")
    run_example(trotter, "-p", "out=piglet", "report.rb")
    visits = [line.split("\t") for line in (ROOT / "examples/visits.tsv").read_text().splitlines()]
    for column, key in enumerate(["country", "browser", "page"], 1):
        expected = []
        for value in sorted({visit[column] for visit in visits}):
            rows = [visit for visit in visits if visit[column] == value]
            seconds = [int(row[4]) for row in rows if row[4]]
            clicks = sum(int(row[5]) for row in rows if row[5])
            expected.append(f"{value}\t{sum(seconds) / len(seconds)}\t{clicks}")
        assert trotter.stored(f"loop/{key}") == trotter.stored(f"piglet/{key}") == expected


def test_pagerank_is_right_as_a_loop_and_from_a_driver(trotter):
    links = [line.split("\t") for line in (ROOT / "examples/links.tsv").read_text().splitlines()]
    degrees = Counter(source for source, _ in links)
    ranks, moved = {page: 1.0 for link in links for page in link}, 1.0
    while moved > 0.001:
        before, ranks = ranks, dict.fromkeys(ranks, 0.15)
        for source, target in links:
            ranks[target] += 0.85 * before[source] / degrees[source]
        moved = max(abs(ranks[page] - before[page]) for page in ranks)
    for example in "pagerank.pig", "pagerank.py":
        rows = [line[1:-1].split(",") for line in run_example(trotter, example)]
        assert {page: float(rank) for page, rank in rows} == pytest.approx(ranks)
