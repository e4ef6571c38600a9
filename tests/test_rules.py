"""Rules of the optimizer that may only fire where the result stays the same."""

import pytest

TABLE = "AS (k:chararray, x:int, m:map[])"
ROWS = "a\t1\t[p#1,q#2,r#3]\nb\t2\t[q#(4,5)]\na\t3\t\n"


@pytest.fixture
def run(trotter):
    """Returns the rows of `out`, which are the same without the rule, and its optimized plan."""
    trotter.write("t", ROWS)

    def run(rule, script):
        script = f"a = LOAD 't' {TABLE}; b = LOAD 't' {TABLE}; {script}"
        rows = sorted(trotter.lines(script + "DUMP out;"))
        assert rows == sorted(trotter.lines(script + "DUMP out;", "-t", rule))
        page = trotter.run(script + "EXPLAIN -brief out;").stdout
        return rows, page[page.index("Rules that fired") : page.index("Jobs in running order")]

    return run


def test_a_parameter_rules_out_terms_and_branches(run):
    rows, plan = run(
        "ConstantCalculator",
        """f = FILTER a BY ('some' == 'all' OR x > 2 - 1) AND 1 < 2;
           out = FOREACH f GENERATE (1 == 2 ? x / 0 : x), SUBSTRING(k, 1 - 1, 1);""",
    )
    assert rows == ["(2,b)", "(3,a)"]
    assert "FILTER BY x > 1, while reading" in plan
    assert "/" not in plan


def test_a_constant_that_fails_waits_for_a_row(trotter):
    trotter.write("t", ROWS)
    script = f"a = LOAD 't' {TABLE}; o = FOREACH (FILTER a BY x > $least) GENERATE 2147483647 + 1;"
    assert trotter.lines(script + "DUMP o;", "-p", "least=5") == []
    assert "overflow" in trotter.error(script + "DUMP o;", "-p", "least=0")


def test_a_file_that_is_loaded_twice_is_read_once(run):
    rows, plan = run(
        "SharePlans",
        """out = UNION (FOREACH (GROUP a BY k) GENERATE group, SUM(a.x)),
                       (FOREACH (GROUP b BY k) GENERATE group, COUNT(b));""",
    )
    assert rows == ["(a,2)", "(a,4)", "(b,1)", "(b,2)"]
    assert plan.count("LOAD") == 1


def test_the_sides_of_a_join_are_read_apart_but_a_grouping_is_shared(run):
    assert run("SharePlans", "out = JOIN a BY x, b BY x;")[1].count("LOAD") == 2
    rows, plan = run(
        "SharePlans",
        """c = FOREACH (GROUP a BY k) GENERATE group, SUM(a.x);
           d = FOREACH (GROUP b BY k) GENERATE group, SUM(b.x);
           out = JOIN c BY $0, d BY $0;""",
    )
    assert rows == ["(a,4,a,4)", "(b,2,b,2)"]
    assert plan.count("LOAD") == 1


def test_what_is_volatile_is_not_shared(trotter):
    trotter.write("t", ROWS)
    script = f"""a = LOAD 't' {TABLE};
        u = UNION (FOREACH a GENERATE RANDOM()), (FOREACH a GENERATE RANDOM()); DUMP u;"""
    assert len(set(trotter.lines(script))) == 6


def test_a_map_is_held_with_the_keys_that_are_looked_up(run):
    script = "out = FOREACH (ORDER a BY x) GENERATE m#'q', m#'absent', m#'p', (m IS NULL ? 1 : 0);"
    assert run("Prune", script)[0] == ["((4,5),,,0)", "(,,,1)", "(2,,1,0)"]


def test_a_cube_repeats_the_states_of_its_finest_groups(run):
    script = "out = FOREACH (CUBE a BY CUBE(k, x)) GENERATE FLATTEN(group), COUNT_STAR(cube);"
    rows, plan = run("TotalFirst", script)
    assert {"(,,3)", "(a,,2)", "(,2,1)", "(a,3,1)"} < set(rows) and len(rows) == 9
    assert plan.count("only COUNT_STAR") == 2
