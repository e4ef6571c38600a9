"""The functions over bags, on seeded data, against plain models of them."""

import math
import random
import statistics
from collections import Counter
from fractions import Fraction

import pytest

PIGGYBANK = "org.apache.pig.piggybank.evaluation."
MODES = pytest.mark.parametrize(
    "flags",
    [
        (),
        ("-t", "All"),
        ("-batch_rows", "7", "-piece_bytes", "256", "-threads", "3", "-memory", "1"),
    ],
    ids=["usual", "unoptimized", "cramped"],
)
LOAD = "a = LOAD 'in' AS (k:int, at:int, n:int); g = GROUP a BY k;\n"


def text(value):
    return "" if value is None else str(value)


def row(*fields):
    return "(" + ",".join(map(text, fields)) + ")"


def write_groups(trotter, sizes, spread=50):
    """Group k has sizes[k] values, a few of them null."""
    rng = random.Random(1)
    groups = [
        [None if rng.random() < 0.15 else rng.randint(-spread, spread) for _ in range(size)]
        for size in sizes
    ]
    lines = [f"{k}\t{at}\t{text(n)}\n" for k, ns in enumerate(groups) for at, n in enumerate(ns)]
    rng.shuffle(lines)
    trotter.write("in", "".join(lines))
    return groups


def present(values):
    return [value for value in values if value is not None]


@pytest.mark.parametrize("before", [-1, 0, 1, 5, 9, 30])
@pytest.mark.parametrize("after", [-1, 0, 2, 11])
def test_windows(trotter, before, after):
    groups = write_groups(trotter, [1, 2, 9, 10, 11, 12, 13, 42, 43, 700])
    functions = ["count", "sum(int)", "avg(long)", "min(int)", "max(chararray)", "sum(biginteger)"]
    calls = ", ".join(f"{PIGGYBANK}Over(s.n, '{f}', {before}, {after})" for f in functions)
    got = trotter.lines(
        LOAD + "r = FOREACH g { s = ORDER a BY at;"
        f"GENERATE FLATTEN({PIGGYBANK}Stitch(s.(k, at), {calls})); }}; DUMP r;"
    )
    wanted = []
    for k, values in enumerate(groups):
        for at in range(len(values)):
            first = 0 if before < 0 else max(at - before, 0)
            seen = present(values[first : None if after < 0 else at + after + 1])
            results = [None] * 5
            if seen:
                total = sum(seen)
                results = [total, total / len(seen), min(seen), max(map(str, seen)), total]
            wanted.append(row(k, at, len(seen), *results))
    assert got == wanted


@MODES
@pytest.mark.parametrize("spread", [3, 10**6])
def test_quantiles_need_no_order(trotter, flags, spread):
    groups = write_groups(trotter, [*range(1, 40), 118, 5000], spread)
    fractions = ["0.9", "0", "0.125", "0.25", "0.5", "1"]
    options = ", ".join(f"'{fraction}'" for fraction in fractions)
    got = trotter.lines(
        f"DEFINE Mean datafu.pig.stats.Quantile({options});"
        f"DEFINE Lower datafu.pig.stats.StreamingQuantile({options});"
        + LOAD
        + "r = FOREACH g GENERATE Mean(a.n), Lower(a.n); DUMP r;",
        *flags,
    )
    wanted = []
    for values in groups:
        values = sorted(present(values))
        places = [Fraction(fraction) * len(values) for fraction in fractions if values]
        lows = [float(values[max(math.ceil(place), 1) - 1]) for place in places]
        highs = [values[min(math.floor(place), len(values) - 1)] for place in places]
        means = [(low + high) / 2 for low, high in zip(lows, highs)]
        wanted.append(row(row(*means), row(*lows)) if values else "(,)")
    assert got == wanted


@MODES
def test_variance_keeps_its_digits_far_from_zero(trotter, flags):
    groups = write_groups(trotter, [20, 3000])
    got = trotter.lines(
        LOAD + "r = FOREACH g { far = FOREACH a GENERATE n + 1e12;"
        "GENERATE datafu.pig.stats.VAR(far); }; DUMP r;",
        *flags,
    )
    wanted = [statistics.pvariance(present(values)) for values in groups]
    assert [float(line.strip("()")) for line in got] == pytest.approx(wanted, rel=1e-12)


@MODES
@pytest.mark.parametrize(
    "call, limit, rank",
    [
        ("TOP(3, 2, a)", 3, lambda n: math.inf if n is None else -n),
        ("Least(3, 2, a)", 3, lambda n: -math.inf if n is None else n),
        ("Largest(a)", 1, lambda n: math.inf if n is None else -n),
        ("Smallest(a)", 1, lambda n: math.inf if n is None else n),
    ],
)
def test_best_tuples_are_the_earliest_of_equals(trotter, flags, call, limit, rank):
    write_groups(trotter, [*[1, 2, 3, 4] * 6, 600], spread=5)
    groups = {}
    for line in (trotter.folder / "in").read_text().splitlines():
        k, at, n = (int(field) if field else None for field in line.split("\t"))
        groups.setdefault(k, []).append((k, at, n))
    got = trotter.lines(
        "DEFINE Least TOP('ASC');"
        f"DEFINE Largest {PIGGYBANK}ExtremalTupleByNthField('3', 'max');"
        f"DEFINE Smallest {PIGGYBANK}ExtremalTupleByNthField('3', 'min');"
        + LOAD
        + f"r = FOREACH g GENERATE FLATTEN({call}); DUMP r;",
        *flags,
    )
    best = [sorted(groups[k], key=lambda fields: rank(fields[2]))[:limit] for k in sorted(groups)]
    assert got == [row(*fields) for tuples in best for fields in tuples]


@pytest.mark.parametrize("bag", ["bag{(n:int, s:chararray)}", "bag{}"])
def test_sets(trotter, bag):
    rng = random.Random(2)

    def tuples():
        size = rng.choice([0, 1, 5, 60])
        return [row(rng.choice([None, 1, 2, 3]), rng.choice(["a", "b" * 30])) for _ in range(size)]

    def shown(items):
        return "{" + ",".join(items) + "}"

    rows = [(tuples(), tuples(), tuples()) for _ in range(100)]
    trotter.write("in", "".join("\t".join(map(shown, bags)) + "\n" for bags in rows))
    got = trotter.lines(
        f"a = LOAD 'in' AS (x:{bag}, y:{bag}, z:{bag});"
        "r = FOREACH a GENERATE DIFF(x, y), SUBTRACT(x, y), Distinct(x),"
        "datafu.pig.sets.SetUnion(x, y, z), datafu.pig.sets.SetIntersect(x, y, z),"
        "datafu.pig.sets.SetDifference(x, y, z), datafu.pig.bags.CountEach(x); DUMP r;"
    )
    wanted = []
    for x, y, z in rows:
        bags = [
            [t for t in x + y if (t in x) != (t in y)],
            [t for t in x if t not in y],
            x,
            x + y + z,
            [t for t in x if t in y and t in z],
            [t for t in x if t not in y + z],
            [row(t, count) for t, count in Counter(x).items()],
        ]
        wanted.append(row(*(shown(dict.fromkeys(items)) for items in bags)))
    assert got == wanted


@MODES
def test_bloom_filter_passes_its_keys_and_few_others(trotter, flags):
    trotter.write("in", "".join(f"{n}\n" for n in range(20000)))
    trotter.lines(
        "DEFINE Build BuildBloom('murmur', '1000', '0.01');"
        "a = LOAD 'in' AS (n:int); few = FILTER a BY n < 1000; g = GROUP few ALL;"
        "f = FOREACH g GENERATE Build(few.n); STORE f INTO 'filter';",
        *flags,
    )
    got = trotter.lines(
        "DEFINE Maybe Bloom('filter'); a = LOAD 'in' AS (n:long); r = FILTER a BY Maybe(n); DUMP r;"
    )
    assert got[:1000] == [row(n) for n in range(1000)]
    assert len(got) - 1000 < 19000 * 0.02


def test_values_of_no_type_or_no_fields(trotter):
    trotter.write("in", "{()}\n{(1)}\n")
    assert trotter.lines(
        "DEFINE Lazy datafu.pig.util.Coalesce('lazy'); a = LOAD 'in' AS (u);"
        f"r = FOREACH a GENERATE {PIGGYBANK}Over({{(null)}}, 'lag', -1, 0, 1, u),"
        "Lazy(u, TOBAG(TOTUPLE())); DUMP r;"
    ) == ["({({()})},{()})", "({({(1)})},{()})"]


def test_null_bags(trotter):
    trotter.write("in", "\t{(1)}\n")
    assert trotter.lines(
        "a = LOAD 'in' AS (x:{(n:int)}, y:{(n:int)});"
        "r = FOREACH a GENERATE DIFF(x, y), SUBTRACT(y, x), Distinct(x), TOP(1, 0, x), SIZE(x),"
        f"{PIGGYBANK}Over(x, 'row_number'), datafu.pig.bags.AppendToBag(x, TOTUPLE(2)),"
        "datafu.pig.bags.FirstTupleFromBag(x, TOTUPLE(3)), datafu.pig.stats.Median(x); DUMP r;"
    ) == ["({(1)},{(1)},,,,,{(2)},(3),)"]


@pytest.mark.parametrize(
    "definition, arguments, message",
    [
        ("TOP()", "1, 3, a", "no field at position 3"),
        ("TOP('up')", "1, 0, a", "'ASC' or 'DESC'"),
        (f"{PIGGYBANK}Over()", "a, 'median'", "no function 'median'"),
        (f"{PIGGYBANK}Over()", "a, 'rank'", "positions of the ordering fields"),
        (f"{PIGGYBANK}Over()", "a, 'ntile', -1, -1, 0", "number of tiles"),
        (f"{PIGGYBANK}Over()", "a, 'count', group, 0", "must be a constant"),
        (f"{PIGGYBANK}Over('whole')", "a, 'count'", "not 'whole'"),
        (f"{PIGGYBANK}ExtremalTupleByNthField('4')", "a", "from 1 to 3"),
        ("datafu.pig.stats.Quantile('0.5', '2')", "a.n", "from 0 to 1"),
        ("datafu.pig.sessions.Sessionize('soon')", "a", "longest pause"),
        ("datafu.pig.util.Coalesce()", "group, 'none'", "one type"),
        ("BuildBloom('jenkins', '10', '1.5')", "a.n", "between 0 and 1"),
        ("Bloom('in')", "group", "one Bloom filter"),
        ("COV()", "a.n, {(1.0)}", "bags of one size"),
    ],
)
def test_bad_calls_are_explained(trotter, definition, arguments, message):
    write_groups(trotter, [3])
    script = f"DEFINE F {definition};" + LOAD + f"r = FOREACH g GENERATE F({arguments}); DUMP r;"
    assert message in trotter.error(script)


def test_sessions_refuse_times_out_of_order(trotter):
    trotter.write("in", "{(2000),(1000)}\n")
    assert "ORDER the bag" in trotter.error(
        "DEFINE S datafu.pig.sessions.Sessionize('1s'); a = LOAD 'in' AS (b:{(at:long)});"
        "r = FOREACH a GENERATE S(b); DUMP r;"
    )
