"""Groupings with few short keys, which are found without being encoded."""

import random
from collections import Counter

import pytest

NEAR = ["a" * size + end for size in (6, 7, 13, 14, 15, 16, 40) for end in "bc"]
PARTS = {
    "chararray": ["x", "xy", "y\0", "y", "", *NEAR],
    "int": [-1, 0, 1, 2**31 - 1, ""],
    "long": [0, 2**32, -(2**63), ""],
    "double": [0.5, -0.5, 2.0, ""],
    "boolean": ["true", "false", ""],
    "bytearray": [f"k{i}" for i in range(700)],
}


@pytest.mark.parametrize(
    "kinds",
    [
        "chararray",
        "bytearray",
        "double",
        "chararray chararray",
        "int chararray boolean",
        "long double boolean int",
        "boolean bytearray",
    ],
)
def test_groups_are_counted(trotter, kinds):
    chance, kinds = random.Random(3), kinds.split()
    rows = [[str(chance.choice(PARTS[kind])) for kind in kinds] for _ in range(30_000)]
    trotter.write("rows", "".join("\t".join(["row", *row]) + "\n" for row in rows))
    schema = ", ".join(f"f{i}:{kind}" for i, kind in enumerate(kinds))
    script = f"""t = LOAD 'rows' AS (first, {schema});
        g = GROUP t BY ({", ".join(f"f{i}" for i in range(len(kinds)))});
        c = FOREACH g GENERATE FLATTEN(group), COUNT_STAR(t); DUMP c;"""
    expected = [f"({key},{count})" for key, count in Counter(map(",".join, rows)).items()]
    assert sorted(trotter.lines(script, "-batch_rows", "300")) == sorted(expected)


def test_empty_text_is_not_null(trotter):
    trotter.write("rows", "x\n\n" * 5000)
    script = """t = LOAD 'rows' AS (text:chararray);
        g = GROUP t BY REPLACE(text, 'x', '');
        c = FOREACH g GENERATE (group IS NULL ? 'null' : 'empty'), COUNT_STAR(t); DUMP c;"""
    assert trotter.lines(script, "-batch_rows", "100") == ["(null,5000)", "(empty,5000)"]
