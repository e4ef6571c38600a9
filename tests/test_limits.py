"""The limits in docs/safety.md: what is within them runs, and what is past them is refused."""

import pytest

LOAD = "a = LOAD 'in' AS (n:int);\n"


@pytest.fixture(autouse=True)
def one_row(trotter):
    trotter.write("in", "1\n")


def repeated(statement, count):
    return LOAD + f"a = {statement};\n" * count + "DUMP a;"


def generate(item):
    return f"{LOAD}DUMP (FOREACH a GENERATE {item});"


def test_a_line_of_50_mb(trotter):
    trotter.write("in", "a\t1\n" + "x" * 50_000_000 + "\t2\nb\t3")
    script = "DUMP (FOREACH (ORDER (LOAD 'in' AS (s:chararray, n:int)) BY s) GENERATE n);"
    assert trotter.lines(script, "-memory", "10m") == ["(1)", "(3)", "(2)"]


def test_wide_and_long_scripts(trotter):
    names = [f"f{i}" for i in range(10_000)]
    trotter.write("in", "\t".join(map(str, range(10_000))) + "\n")
    script = f"a = LOAD 'in' AS ({', '.join(name + ':int' for name in names)});\n"
    script += f"a = FILTER a BY {' OR '.join(f'f9999 == {i}' for i in range(5000, 10_000))};\n"
    script += f"a = FOREACH a GENERATE {' + '.join(names[:5000])} AS n;\n"
    script += "a = FOREACH a GENERATE n + 1 AS n; a = FILTER a BY n > 0;\n" * 2000
    assert trotter.lines(script + "DUMP a;") == [f"({sum(range(5000)) + 2000})"]


PAST = {
    "brackets": generate("(" * 5000 + "n" + ")" * 5000),
    "signs": generate("- " * 5000 + "n"),
    "casts": generate("(long)" * 5000 + "n"),
    "calls": generate("ABS(" * 5000 + "n" + ")" * 5000),
    "constant": generate("{(" * 5000 + "1" + ")}" * 5000),
    "chain": generate("n + " * 50_000 + "n"),
    "type": generate("n AS t:" + "(" * 5000 + "int" + ")" * 5000),
    "relations": "DUMP " + "(DISTINCT " * 5000 + "(LOAD 'in')" + ")" * 5000 + ";",
    "conditions": LOAD + "IF (1 == 1) {" * 200 + "DUMP a;" + "}" * 200,
    "doubling aliases": LOAD + "DUMP (FOREACH a { " + "n = n + n; " * 100 + "GENERATE n; });",
    "doubling schema": repeated("FOREACH a GENERATE ($0, $0)", 100),
    "deep schema": repeated("FOREACH a GENERATE TOTUPLE($0)", 2100),
    "exponent": repeated("FOREACH a GENERATE $0 * $0 * 1E+99999BD", 60),
    "digits": repeated("FOREACH a GENERATE $0 * $0 * 2BI", 60),
    "glob": "DUMP (LOAD 'i" + "{n,}" * 40 + "');",
    "deep glob": "DUMP (LOAD '" + "{" * 50_000 + "in" + "}" * 50_000 + "');",
}


@pytest.mark.parametrize("name", PAST)
def test_what_is_past_a_limit_is_refused(trotter, name):
    assert "limit of" in trotter.error(PAST[name])


def test_the_longest_chain_runs_and_a_longer_one_is_refused(trotter):
    step = "FOREACH a GENERATE FLATTEN({n + 1}) AS n"
    assert trotter.lines(repeated(step, 5300)) == ["(5301)"]
    assert "limit of 16000 steps" in trotter.error(repeated(step, 5400))


def test_the_deepest_expression_at_the_end_of_the_longest_chain_fits_every_stack(trotter):
    trotter.write("in", "{(1)}\n" * 40)
    script = (
        "a = LOAD 'in' AS (b:{(n:int)});" + "a = FOREACH a GENERATE FLATTEN({(b)}) AS b;" * 5300
    )
    script += f"DUMP (FOREACH a {{ c = b{'.$0' * 9990}; GENERATE c{'.$0' * 9990}; }});"
    assert trotter.lines(script, "-threads", "3", "-piece_bytes", "100") == ["({(1)})"] * 40


@pytest.mark.parametrize(
    ("loader", "opening", "closing"),
    [
        ("PigStorage() AS (t:tuple())", "(", ")"),
        ("PigStorage() AS (b:bag{})", "{(", ")}"),
        ("PigStorage() AS (m:map[])", "[a#", "]"),
        ("XMLLoader('a')", "<a>", "</a>"),
    ],
)
def test_text_may_be_nested_to_any_depth(trotter, loader, opening, closing):
    text = opening * 500_000 + "1" + closing * 500_000
    trotter.write("in", text)
    assert trotter.lines(f"DUMP (LOAD 'in' USING {loader});") == [f"({text})"]
