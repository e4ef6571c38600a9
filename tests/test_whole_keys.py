"""Joins and groupings on one int or long, which may index an array instead of a hash table."""

import random
from collections import Counter

import pytest

KEYS = {
    "dense": ("int", list(range(-300, 5000))),
    "gaps and nulls": ("int", [*range(0, 9000, 3), None, None]),
    "one repeat": ("int", [*range(3000), 2999]),
    "one far away": ("long", [*range(3000), 2**40]),
    "highest": ("long", list(range(2**63 - 500, 2**63))),
    "lowest": ("long", list(range(-(2**63), 500 - 2**63))),
    "both ends": ("long", [-(2**63), 2**63 - 1]),
    "only nulls": ("int", [None]),
}


def shown(*fields):
    return "(" + ",".join("" if field is None else str(field) for field in fields) + ")"


@pytest.fixture(params=KEYS)
def tables(request, trotter):
    """Loads `held`, with each key, and the larger `probes`; returns the script and their keys."""
    kind, held = KEYS[request.param]
    chance = random.Random(1)
    held = chance.sample(held, len(held))
    probes = chance.choices([*held[::2], None, -1, 0, 5000, 2**31 - 1, -(2**31)], k=20000)
    script = ""
    for name, keys in ("held", held), ("probes", probes):
        rows = (f"{'' if key is None else key}\tr{i}\n" for i, key in enumerate(keys))
        trotter.write(name, "".join(rows))
        script += f"{name} = LOAD '{name}' AS (key:{kind}, row:chararray);"
    return script, held, probes


@pytest.mark.parametrize("outer", ["", "LEFT", "RIGHT", "FULL"])
def test_join(trotter, tables, outer):
    script, held, probes = tables
    partners = {}
    for i, key in enumerate(held):
        partners.setdefault(key, []).append((key, f"r{i}"))
    partners.pop(None, None)
    alone = [(None, None)] if outer in ("LEFT", "FULL") else []
    expected = [
        shown(key, f"r{i}", *partner)
        for i, key in enumerate(probes)
        for partner in partners.get(key, alone)
    ]
    if outer in ("RIGHT", "FULL"):
        met = set(probes) - {None}
        expected += [shown(None, None, k, f"r{i}") for i, k in enumerate(held) if k not in met]
    script += f"j = JOIN probes BY key {outer}, held BY key; DUMP j;"
    assert sorted(trotter.lines(script, "-piece_bytes", "4096")) == sorted(expected)


@pytest.mark.parametrize("memory", ["1000000000", "200000"])
def test_cogroup(trotter, tables, memory):
    script, held, probes = tables
    left, right = Counter(held), Counter(probes)
    expected = [shown(key, left[key], right[key]) for key in left | right if key is not None]
    expected += [shown(None, left[None], 0)] * (None in left) + [shown(None, 0, right[None])]
    script += """g = COGROUP held BY key, probes BY key;
        c = FOREACH g GENERATE group, COUNT_STAR(held), COUNT_STAR(probes); DUMP c;"""
    lines = trotter.lines(script, "-memory", memory, "-batch_rows", "100")
    assert sorted(lines) == sorted(expected)


def test_the_order_of_many_groups_does_not_depend_on_the_threads(trotter):
    keys = random.Random(2).choices(range(-70_000, 200_000), k=400_000)
    trotter.write("keys", "".join(f"{key}\n" for key in [*keys, ""]))
    script = """t = LOAD 'keys' AS (key:int);
        c = FOREACH (GROUP t BY key) GENERATE group, COUNT_STAR(t); DUMP c;"""
    expected = [shown(None, 1), *(shown(*group) for group in sorted(Counter(keys).items()))]
    for threads in "1", "3", "40":
        assert trotter.lines(script, "-threads", threads, "-piece_bytes", "9000") == expected


@pytest.mark.parametrize("step", [1, -1])
def test_keys_that_outgrow_the_array(trotter, step):
    keys = [i // 3 * step for i in range(60_000)] * 2
    trotter.write("keys", "".join(f"{key}\n\n" for key in keys))
    script = """t = LOAD 'keys' AS (key:long);
        c = FOREACH (GROUP t BY key) GENERATE group, COUNT_STAR(t); DUMP c;"""
    expected = [shown(None, len(keys)), *(shown(key, 6) for key in sorted(set(keys)))]
    assert trotter.lines(script, "-memory", "2m", "-threads", "2") == expected
