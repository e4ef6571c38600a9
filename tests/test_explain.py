"""EXPLAIN: the page, the graph and the options."""

import json
import re
import subprocess
import textwrap
from xml.etree import ElementTree

import pytest
from conftest import COMMAND, ROOT, SANITIZED, Trotter

LOADS = """
a = LOAD 'a' AS (k:chararray, x:int, t:(p:int, q:int), b:{(u:int, v:int)}, m:map[]);
b = LOAD 'b' USING PigStorage(',') AS (k:chararray, y:long);
raw = LOAD 'raw';
"""


@pytest.fixture(params=[COMMAND, SANITIZED], ids=["plain", "sanitized"])
def trotter(tmp_path, request):
    return Trotter(tmp_path, request.param)


def outline(lines):
    """Lines as a tree, by their indentation."""
    root = {}
    path = [(-1, root)]
    for line in filter(None, lines):
        depth = len(line) - len(line.lstrip())
        while path[-1][0] >= depth:
            path.pop()
        path.append((depth, path[-1][1].setdefault(line.strip(), {})))
    return root


def explain(trotter, script, *flags):
    return outline(trotter.lines(LOADS + script + "\nEXPLAIN -brief", *flags))


def fired(page):
    return [line.split(":")[0] for line in page["Rules that fired"]]


def names(phase):
    return [line.split(" = ")[0] for line in phase if " = " in line]


def test_a_filter_on_the_renamed_key_is_in_the_map_of_the_one_job(trotter):
    script = """g = GROUP a BY k; c = FOREACH g GENERATE group AS ip, COUNT(a) AS n;
                f = FILTER c BY ip == '10.0.0.1';"""
    (job,) = explain(trotter, script)["Jobs in running order"].values()
    assert "FILTER BY k == '10.0.0.1', while reading" in job["map"]["a = LOAD 'a'"]
    assert list(job["combiner"]) == ["COUNT(a)"]
    assert "FILTER" not in str(job["reduce"])
    (job,) = explain(trotter, script, "-t", "PushUpFilter")["Jobs in running order"].values()
    assert "f = FILTER c BY ip == '10.0.0.1'" in job["reduce"]
    assert "FILTER" not in str(job["map"])


def test_the_manual_shows_what_is_printed(trotter):
    manual = (ROOT / "docs/explain.md").read_text()
    script, page = re.search(r"EXPLAIN\n\n(.*?)\nprints\n\n(.*?)\n\*\*", manual, re.S).groups()
    assert trotter.run(script).stdout == textwrap.dedent(page)


@pytest.mark.parametrize(
    "statement",
    [
        "FILTER a BY (x > 1 OR k IS NULL) AND NOT (k MATCHES 'it\\'s') AND m#'z' IS NOT NULL",
        "FOREACH a GENERATE x - (x - 1) AS d, (x + 1) * -x AS e, (x > 0 ? 1.5F : 2.0F) AS f",
        "FOREACH a GENERATE t.p, b.u, b.(v, u) AS c, (long)x * 2L AS l, UPPER(k)",
        "FOREACH a GENERATE k, FLATTEN(b)",
        "FOREACH a GENERATE FLATTEN(b) AS (i, j), FLATTEN(m)",
        "FOREACH a GENERATE SUM(b.v) AS s, COUNT(b) AS c, COUNT(b.v) AS d",
        "FOREACH raw GENERATE $1, $3..",
        "GROUP a BY (k, x)",
        "GROUP a ALL",
        "COGROUP a BY k, b BY k",
        "JOIN a BY k FULL OUTER, b BY k",
        "JOIN a BY k, raw BY (chararray)$2",
        "CROSS a, b",
        "DISTINCT b",
        "ORDER a BY x DESC, k",
        "RANK b",
        "RANK b BY y DESC DENSE",
        "LIMIT a 7",
        "STREAM b THROUGH `cut -f 1`",
    ],
)
def test_a_statement_reads_as_it_was_written(trotter, statement):
    written = list(explain(trotter, f"r = {statement};")["Plan as written"])
    assert [line for line in written if "LOAD" not in line] == [f"r = {statement}", "DUMP r"]


@pytest.mark.parametrize(
    ("script", "step"),
    [
        ("r = SAMPLE a 0.5;", "r = FILTER a BY RANDOM() < 0.5"),
        ("SPLIT a INTO s IF x > 1, r OTHERWISE;", "r = FILTER a BY NOT (x > 1)"),
        ("ASSERT a BY x > 0, 'no';", "a~1 = FILTER a BY Assert(x > 0, 'no')"),
        ("c = FILTER b BY y > 1; r = UNION b, c;", "r = UNION b, c"),
        ("r = CUBE b BY ROLLUP(k);", "r~1 = COPY EACH ROW OF b FOR EACH GROUPING"),
        ("c = LIMIT b 1; r = FILTER a BY k == c.k;", "r = FILTER a BY k == c.k"),
        (
            "r = FOREACH a { f = FILTER b BY u > 1; o = ORDER f BY v DESC; l = LIMIT o 2;"
            " d = DISTINCT b; GENERATE l, d; }",
            "r = FOREACH a GENERATE (LIMIT (ORDER (FILTER b BY u > 1) BY v DESC) 2) AS l,"
            " (DISTINCT b) AS d",
        ),
        (
            "r = SELECT a.k, SUM(y) AS s FROM a JOIN b ON a.k = b.k GROUP BY a.k;",
            "r = FOREACH r~2 GENERATE group AS k, SUM(b::y) AS s",
        ),
    ],
)
def test_lowered_operators(trotter, script, step):
    assert step in explain(trotter, script)["Plan as written"]


@pytest.mark.parametrize(
    ("rule", "script", "text"),
    [
        ("PushFilters", "j = CROSS a, b; r = FILTER j BY y > 1;", "FILTER BY y > 1L, while"),
        ("TopRows", "o = ORDER b BY y DESC; r = LIMIT o 3;", "TOP 3 OF b BY y DESC"),
        ("Prune", "r = FOREACH a GENERATE x;", "reads only x"),
        ("PassLines", "r = STREAM raw THROUGH `cat`;", "passes its lines on"),
        (
            "Combine",
            "r = FOREACH (GROUP b BY k) { f = FILTER b BY y > 1; GENERATE MAX(f.y); }",
            "only MAX(b.y WHERE y > 1L)",
        ),
        (
            "FlattenGroups",
            "g = GROUP b BY k; r = FOREACH g { o = ORDER b BY y; GENERATE FLATTEN(o); }",
            "g = ORDER b BY k, y",
        ),
        ("JoinSide", "r = JOIN a BY k, b BY k;", "holds a in a table"),
        ("SieveGroups", "r = COGROUP a BY k INNER, b BY k;", "SIEVE b BY k, a BY k"),
    ],
)
def test_a_rule_is_named_only_if_it_changed_the_plan(trotter, rule, script, text):
    trotter.write("b", "k,1\n" * 1000)
    page = explain(trotter, script)
    assert rule in fired(page) and text in str(page["Optimized plan"])
    page = explain(trotter, script, "-t", rule)
    assert rule not in fired(page) and text not in str(page["Optimized plan"])


def test_a_filter_that_cannot_move_fires_no_rule(trotter):
    page = explain(trotter, "j = JOIN a BY k, b BY k; r = FILTER j BY x > y;")
    assert fired(page) == ["none"]
    assert list(page["Optimized plan"]) == list(page["Plan as written"])


@pytest.mark.parametrize(
    ("script", "jobs"),
    [
        ("r = LIMIT b 1;", [(["b", "r"], [])]),
        ("r = JOIN a BY k, b BY k USING 'replicated';", [(["b", "a", "r"], [])]),
        ("r = JOIN a BY k, b BY k, raw BY $0;", [(["raw", "b", "a"], ["r~1", "r"])]),
        (
            "d = DISTINCT b; g = GROUP d BY k; s = FOREACH g GENERATE SUM(d.y); r = ORDER s BY $0;",
            [(["b"], ["d"]), ([], ["g", "s"]), ([], ["r"])],
        ),
        (
            "g = GROUP b ALL; s = FOREACH g GENERATE MAX(b.y) AS y; r = FILTER b BY y == s.y;",
            [(["b"], ["g", "s"]), (["b~1", "r"], [])],
        ),
        (
            "SPLIT b INTO p IF y > 1, q OTHERWISE; STORE p INTO 'p'; d = DISTINCT q;"
            "STORE d INTO 'd';",
            [(["b", "q", "p"], ["d"])],
        ),
    ],
)
def test_jobs(trotter, script, jobs):
    trotter.write("inner.pig", LOADS + script)
    page = outline(trotter.lines("EXPLAIN -script inner.pig"))
    found = page["Jobs in running order"].values()
    assert [(names(job["map"]), names(job.get("reduce", []))) for job in found] == jobs


def test_schemas_are_shown_unless_brief(trotter):
    written = outline(trotter.lines(LOADS + "r = GROUP b BY k; \\e r"))["Plan as written"]
    assert list(written["r = GROUP b BY k"]) == [
        "gives (group: chararray,b: {(k: chararray,y: long)})"
    ]


def test_a_script_is_planned_and_not_run(trotter):
    trotter.write("precious", "1\n")
    trotter.write("values", "second=two\n")
    trotter.write(
        "inner.pig",
        """rm precious
           sh touch touched
           r = LOAD '$first'; STORE r INTO '$second'; DESCRIBE r;
           s = LOAD '$second'; DUMP s;""",
    )
    options = "-script inner.pig -param first=precious -param_file values"
    lines = trotter.lines(f"r = LOAD 'precious'; EXPLAIN {options} -out page\nDUMP r;")
    assert lines == ["(1)"]
    before, after = (trotter.folder / "page").read_text().split("Then, once")
    assert "STORE r INTO 'two'" in before and "s = LOAD 'two'" in after
    assert not {"touched", "two"} & {path.name for path in trotter.folder.iterdir()}
    assert "  DUMP r" in trotter.lines(f"EXPLAIN {options} r")
    assert "no relation named s" in trotter.error(f"EXPLAIN {options}\nDUMP s;")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ILLUSTRATE -xml a", "ILLUSTRATE takes"),
        ("EXPLAIN -verbose a", "EXPLAIN takes"),
        ("EXPLAIN a b", "EXPLAIN takes"),
        ("EXPLAIN -param x=1 a", "EXPLAIN takes"),
        ("EXPLAIN rae", "Did you mean raw?"),
        ("r = FILTER a BY typo > 1; EXPLAIN r", "typo"),
        ("EXPLAIN -script absent.pig", "absent.pig"),
        ("EXPLAIN -out absent/page a", "cannot create"),
        ("EXPLAIN -script loop.pig", "depends on data"),
    ],
)
def test_mistakes(trotter, command, message):
    trotter.write("loop.pig", "WHILE b.y > 1 { b = LIMIT b 1; }")
    assert message in trotter.error(LOADS + command)


def test_text_stays_text_in_the_graph(trotter):
    nasty = r"""'"]; evil -> x; &lt;b> \\N {é|'"""
    script = f"f = FILTER b BY k == {nasty} OR k == '\\u001b'; r = GROUP f BY k; EXPLAIN -dot r"
    graph = trotter.run(LOADS + script).stdout
    drawn = subprocess.run(["dot", "-Tjson"], input=graph, capture_output=True, text=True)
    assert drawn.stderr == ""
    objects = {item["name"]: item for item in json.loads(drawn.stdout)["objects"]}
    shown = "".join(part.get("text", "") for part in objects["written1"]["_ldraw_"])
    assert " ".join(shown.split()) == f"f = FILTER b BY k == {nasty} OR k == '\\x1b'"
    assert "evil" not in objects
    assert objects["step0"]["_gvid"] in objects["cluster_map1"]["nodes"]
    assert objects["step1"]["_gvid"] in objects["cluster_reduce1"]["nodes"]


def test_vast_plans_give_a_page_of_bounded_lines(trotter):
    doubling = "".join(f"e{i + 1} = e{i} + e{i};" for i in range(14))
    script = f"r = FOREACH a {{ e0 = x; {doubling} GENERATE e14 AS x; }}"
    lines = trotter.lines(LOADS + script + "r = LIMIT r 5;" * 2000 + "EXPLAIN r")
    assert max(map(len, lines)) < 5000 and "  r~2000 = LIMIT r~1999 5" in lines


def test_xml_is_one_document_with_the_jobs_of_each_run(trotter):
    script = """a = LOAD '<a&>' AS (k:chararray); g = GROUP a BY k;
        STORE (FOREACH g GENERATE COUNT(a)) INTO 'x'; STORE (LOAD 'x') INTO 'y'; EXPLAIN -xml;"""
    first, second = ElementTree.fromstring("\n".join(trotter.lines(script, "-inspect")))
    (job,) = first.findall("mapReduceNode")
    assert job.findtext("map/step/statement") == "a = LOAD '<a&>'"
    assert job.findtext("combine") == "COUNT(a)"
    assert job.find("reduce/step/input").get("step") == job.find("map/step").get("id")
    assert "Combine" in [rule.text for rule in first.findall("rule")]
    assert [phase.tag for phase in second.find("mapReduceNode")] == ["map"]
