"""Inputs large enough for partitions, parallel sorts and spilling, checked against plain Python."""

import random
import resource
from collections import Counter, defaultdict

import pytest
from conftest import SANITIZED, Trotter

COUNT = 250_000
LOAD = "t = LOAD '{}' AS (id:int, few:int, many:long, word:chararray);\n"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    draw = random.Random(1)
    rows = [
        (
            i,
            draw.randrange(50),
            draw.randrange(10**6),
            "w" * draw.randrange(20) + str(draw.randrange(900)),
        )
        for i in range(COUNT)
    ]
    path = tmp_path_factory.mktemp("large") / "table.tsv"
    path.write_text("".join(line + "\n" for line in as_lines(rows)))
    return path, rows


def as_lines(rows):
    return ["\t".join("" if value is None else str(value) for value in row) for row in rows]


@pytest.fixture(params=["in memory", "spilling", "sanitized"])
def stored(request, tmp_path, table):
    """Runs a script over the table, and gives the lines of its relation r."""
    trotter = Trotter(tmp_path, SANITIZED) if request.param == "sanitized" else Trotter(tmp_path)
    flags = ["-threads", "3"] + ([] if request.param == "in memory" else ["-memory", "2m"])

    def run(script, *more):
        trotter.lines(LOAD.format(table[0]) + script + "\nSTORE r INTO 'out';", *flags, *more)
        return trotter.stored("out")

    return run


def test_rows_keep_the_order_of_the_file(stored, table):
    expected = [row for row in table[1] if row[1] > 3]
    assert stored("r = RANK (FILTER t BY few > 3);") == as_lines(
        (i + 1, *row) for i, row in enumerate(expected)
    )


def test_limit_takes_the_first_rows(stored, table):
    assert stored("r = LIMIT t 123456;") == as_lines(table[1][:123456])


def test_sorting_is_stable_across_parts(stored, table, tmp_path):
    expected = sorted(table[1], key=lambda row: (row[3], -row[1]))
    assert stored("r = ORDER t BY word, few DESC PARALLEL 4;") == as_lines(expected)
    assert [part.stat().st_size > 0 for part in (tmp_path / "out").glob("part-r-*")] == [True] * 4


def test_ranks_span_pieces(stored, table):
    expected, ranks = sorted(table[1], key=lambda row: row[1]), {}
    for i, row in enumerate(expected):
        ranks.setdefault(row[1], i + 1)
    assert stored("r = RANK t BY few;") == as_lines((ranks[row[1]], *row) for row in expected)


def test_few_groups_come_in_key_order(stored, table):
    counts = Counter(row[3] for row in table[1])
    assert stored("r = FOREACH (GROUP t BY word) GENERATE group, COUNT(t);") == as_lines(
        sorted(counts.items())
    )


def test_many_groups(stored, table):
    groups = defaultdict(list)
    for row in table[1]:
        groups[row[2]].append(row)
    expected = [
        (key, sum(r[1] for r in rows), max(r[3] for r in rows)) for key, rows in groups.items()
    ]
    got = stored("r = FOREACH (GROUP t BY many) GENERATE group, SUM(t.few), MAX(t.word);")
    assert sorted(got) == sorted(as_lines(expected))


def test_bags_are_in_the_order_of_the_file(stored, table):
    got = stored("r = FOREACH (GROUP t BY word) GENERATE FLATTEN(t);")
    assert got == as_lines(sorted(table[1], key=lambda row: row[3]))


def test_one_group_larger_than_the_budget(stored, table):
    got = stored("r = FOREACH (GROUP t ALL) { o = ORDER t BY few DESC; GENERATE FLATTEN(o); };")
    assert got == as_lines(sorted(table[1], key=lambda row: -row[1]))


def test_ranks_of_a_key_larger_than_the_budget(stored, table):
    got = stored("r = RANK (FOREACH t GENERATE id, (id < 9 ? id : 9) AS k) BY k DENSE;")
    assert got == as_lines((min(i, 9) + 1, i, min(i, 9)) for i in range(COUNT))


def test_groups_that_need_a_small_input(stored, table):
    wanted = {row[3] for row in table[1][:500]}
    got = stored("""small = DISTINCT (FOREACH (LIMIT t 500) GENERATE word);
        g = FILTER (COGROUP t BY word, small BY word) BY NOT IsEmpty(small);
        r = FOREACH g GENERATE FLATTEN(t);""")
    assert got == as_lines(sorted((r for r in table[1] if r[3] in wanted), key=lambda row: row[3]))


def test_first_rows_of_each_group(stored, table):
    groups = defaultdict(list)
    for row in sorted(table[1], key=lambda row: (row[1], row[3])):
        groups[row[1]].append(row)
    got = stored(
        "r = FOREACH (GROUP t BY few) {o = ORDER t BY word; l = LIMIT o 30; GENERATE FLATTEN(l); };"
    )
    assert got == as_lines(row for rows in groups.values() for row in rows[:30])


def test_full_join_with_itself(stored, table):
    pairs = [(row[0], row[2] if row[2] < COUNT else None) for row in table[1]]
    pairs += [(None, i) for i in set(range(COUNT)) - {row[2] for row in table[1]}]
    got = stored(
        "u = FOREACH t GENERATE id; r = FOREACH (JOIN t BY many FULL, u BY id) GENERATE $0, $4;"
    )
    assert sorted(got) == sorted(as_lines(pairs))


@pytest.mark.parametrize("outer", ["", "LEFT", "RIGHT", "FULL"])
def test_a_join_key_larger_than_the_budget(stored, table, outer):
    held = [(i if i < 9 else 9, i) for i in range(COUNT)]
    streamed = [7, 9, 9, COUNT]
    pairs = [(key, i) for key in streamed for other, i in held if key == other]
    pairs += [(COUNT, None)] * (outer in ("LEFT", "FULL"))
    pairs += [(None, i) for i in (0, 1, 2, 3, 4, 5, 6, 8) if outer in ("RIGHT", "FULL")]
    script = f"""held = FOREACH t GENERATE (id < 9 ? id : 9) AS k, id;
        few = FOREACH (FILTER t BY id < 4) GENERATE (id == 0 ? 7 : (id < 3 ? 9 : {COUNT})) AS k;
        r = FOREACH (JOIN few BY k {outer}, held BY k) GENERATE $0, id;"""
    got = stored(script, "-t", "JoinSide")
    assert sorted(got) == sorted(as_lines(pairs))


def test_a_bag_larger_than_the_budget_and_its_ceiling(trotter):
    line = "x" * 990
    trotter.write("wide", "".join(f"{i}\t{line}\n" for i in range(100_000)))
    script = """t = LOAD 'wide' AS (id:int, text:chararray);
        STORE (FOREACH (GROUP t ALL) GENERATE t) INTO 'out';"""

    def limit_data():  # which counts the threads' stacks, but not mapped files
        resource.setrlimit(resource.RLIMIT_DATA, (220 << 20, 220 << 20))

    assert "refused" in trotter.error(
        script, "-memory", "9g", "-threads", "2", preexec_fn=limit_data
    )
    trotter.lines(script, "-memory", "8m", "-threads", "2", preexec_fn=limit_data)
    assert trotter.stored("out") == ["{" + ",".join(f"({i},{line})" for i in range(100_000)) + "}"]


@pytest.mark.parametrize("key", ["many", "many * 1000"])
def test_many_groups_come_in_one_order_on_any_threads(trotter, table, key):
    script = LOAD.format(table[0]) + f"DUMP (DISTINCT (FOREACH t GENERATE {key}));"
    assert trotter.lines(script, "-threads", "1") == trotter.lines(
        script, "-threads", "4", "-memory", "2m"
    )


def test_a_sample_is_drawn_once_for_all_its_users(trotter, table):
    script = (
        LOAD.format(table[0])
        + """
        s = SAMPLE t 0.1;
        n = FOREACH (GROUP s ALL) GENERATE COUNT(s) AS rows;
        r = FOREACH s GENERATE n.rows;
        STORE r INTO 'out';"""
    )
    trotter.lines(script)
    lines = trotter.stored("out")
    assert set(lines) == {str(len(lines))} and 0.09 < len(lines) / COUNT < 0.11
