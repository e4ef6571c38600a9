"""SELECT against DuckDB on seeded tables with many nulls, and the errors that it gives."""

import random

import duckdb
import pytest

SCHEMAS = {
    "p": "id:int, name:chararray, age:int, score:double, dept:chararray, city:int",
    "c": "id:long, name:chararray, country:chararray",
    "o": "id:int, person:int, item:chararray, qty:int, price:double",
    "nobody": "id:int, name:chararray",
}
LOADS = "".join(f"{name} = LOAD '{name}' AS ({schema});\n" for name, schema in SCHEMAS.items())
WORDS = ["ada", " Bob ", "a.b", "a$b", "a\\b", "zoë", "banana", "50%", "x_y"]


def make_tables():
    rng = random.Random(4)

    def some(choices):
        return None if rng.random() < 0.15 else rng.choice(choices)

    quarters = [n / 4 for n in range(20)]
    return {
        "p": [
            (n, some(WORDS), some(range(18, 45)), some(quarters), some("uvw"), some(range(12)))
            for n in range(80)
        ],
        "c": [(some(range(3, 15)), some(WORDS), some(["PT", "JP", "EC"])) for _ in range(14)],
        "o": [
            (n, some(range(90)), some("abcd"), some(range(-2, 9)), some(quarters))
            for n in range(200)
        ],
        "nobody": [],
    }


TABLES = make_tables()

# Each is Trotter's query, or that and DuckDB's. Those with ORDER BY are compared in order.
QUERIES = [
    "SELECT * FROM p",
    "SELECT 1 + 2, 'x'",
    "SELECT id, age + 1 next, (2) * age FROM p WHERE dept = 'u' AND age <> 30",
    "SELECT id, age > 30, name IS NULL, age IN (20, 21) OR score < 1 FROM p",
    "SELECT id FROM p WHERE age NOT IN (20, 21, 22) AND score NOT BETWEEN 1 AND 3",
    "SELECT id FROM p WHERE name LIKE 'a_b' OR name LIKE '%an%' OR name LIKE 'zo_'",
    "SELECT id FROM p WHERE name NOT LIKE 'a.%'",
    "SELECT id, CASE WHEN age > 35 THEN 'old' WHEN score > 2 THEN 'good' ELSE 'other' END FROM p",
    "SELECT id, CASE dept WHEN 'u' THEN 1 WHEN 'v' THEN 2 ELSE 0 END FROM p",
    "SELECT coalesce(age, city, -1), NULLIF(dept, 'u'), NULLIF(age, city + 20) FROM p",
    "SELECT CAST(age AS double) / 4, upper(dept) FROM p",
    "SELECT DISTINCT dept, age > 30 FROM p",
    "SELECT DISTINCT dept, city FROM p ORDER BY city DESC, 1",
    "SELECT DISTINCT age % 5 FROM p ORDER BY age % 5",
    "SELECT COUNT(*), COUNT(age), count(DISTINCT age), SUM(DISTINCT age), MIN(name) FROM p",
    "SELECT COUNT(*), COUNT(DISTINCT id), SUM(id), MAX(name), AVG(id), COUNT(*) + 1 FROM nobody",
    "SELECT COUNT(*), MAX(age) FROM p WHERE age > 100",
    "SELECT COUNT(DISTINCT age) FROM p WHERE age > 100",
    "SELECT COUNT(*) FROM p HAVING COUNT(*) > 1000",
    "SELECT 'some' FROM p HAVING COUNT(*) > 10",
    "SELECT COUNT(*) FROM (SELECT COUNT(*) FROM nobody)",
    "SELECT name, COUNT(*) FROM nobody GROUP BY name",
    "SELECT dept FROM p GROUP BY dept",
    "SELECT dept, city, COUNT(*), COUNT(1), AVG(score) FROM p GROUP BY dept, city",
    "SELECT p.dept, COUNT(DISTINCT city), COUNT(DISTINCT age), SUM(age) FROM p GROUP BY dept",
    "SELECT age % 10 + 1, MAX(score) - MIN(score) FROM p GROUP BY p.age % 10",
    "SELECT age % 3 AS k, COUNT(*) FROM p GROUP BY k",
    "SELECT age % 3, dept, COUNT(*) FROM p GROUP BY 1, 2",
    "SELECT age % 10 AS age, COUNT(*) FROM p GROUP BY age HAVING age > 30",
    "SELECT item, SUM(qty) AS qty FROM o GROUP BY item HAVING qty > 100 AND SUM(qty) < 900",
    "SELECT item FROM o GROUP BY item HAVING item > 'a' ORDER BY SUM(qty * price) DESC, item",
    "SELECT dept, SUM(CASE WHEN age > 30 THEN 1 ELSE 0 END) FROM p GROUP BY dept",
    "SELECT dept, CASE WHEN COUNT(*) > 20 THEN SUM(age) ELSE -1 END FROM p GROUP BY dept",
    "SELECT DISTINCT COUNT(*) FROM p GROUP BY age ORDER BY COUNT(*)",
    "SELECT name FROM p ORDER BY age * score DESC, id LIMIT 7",
    "SELECT -id AS id FROM p ORDER BY id LIMIT 3",
    "SELECT id, age + city AS total FROM p ORDER BY -total, id",
    "SELECT id, age FROM p ORDER BY age NULLS LAST, score DESC NULLS FIRST, id",
    "SELECT id FROM p ORDER BY id LIMIT 0",
    *(
        f"SELECT p.id, c.id, c.name, country FROM p {kind} JOIN c ON {condition}"
        for kind in ["INNER", "LEFT", "RIGHT OUTER", "FULL"]
        for condition in [
            "c.id = p.city",
            "p.city = c.id AND p.name = c.name",
            "p.city + 1 = c.id AND age > 30 AND country = 'JP'",
            "p.city = c.id WHERE age > 30 AND c.id IS NULL",
            "age = 20",
        ]
    ),
    "SELECT a.id, b.id FROM p a JOIN p b ON a.city = b.city AND a.age < b.age",
    "SELECT a.id, b.id FROM p a JOIN p b ON a.age + 20 < b.age OR a.id = b.city",
    "SELECT * FROM c CROSS JOIN c AS d",
    "SELECT c.*, p.age FROM p, c WHERE city = c.id AND age > 25",
    "SELECT o.id, country FROM c, p, o WHERE o.person = p.id AND c.id = p.city",
    "SELECT o.id, p.id FROM c, p RIGHT JOIN o ON o.person = p.id WHERE c.id = p.city",
    "SELECT o.id, p.id, c.id FROM o FULL JOIN p ON person = p.id FULL JOIN c ON city = c.id",
    "SELECT country, COUNT(*) AS n, SUM(qty * price) FROM o JOIN p ON person = p.id "
    "LEFT JOIN c ON city = c.id GROUP BY c.country HAVING n > 1 ORDER BY n DESC, country",
    "SELECT p.id, n FROM p LEFT JOIN (SELECT person, COUNT(*) AS n FROM o GROUP BY person) AS t "
    "ON t.person = p.id",
    "SELECT p.id, nobody.id FROM p LEFT JOIN nobody ON p.id = nobody.id",
    (
        'SELECT id FROM p WHERE dept == "u" && (age < 25 || !(score > 1))',
        "SELECT id FROM p WHERE dept = 'u' AND (age < 25 OR NOT score > 1)",
    ),
    (
        'SELECT name + "\\"\'" + dept + age, p.name.Trim().ToUpper(), name.ToLower().Length FROM p',
        "SELECT name || '\"''' || dept || age, upper(trim(name)), length(name) FROM p",
    ),
    (
        "SELECT name.Substring(1), name.Substring(1, 2), name.IndexOf('b'), "
        "name.StartsWith('a'), name.EndsWith('b'), name.Contains('.') FROM p",
        "SELECT substr(name, 2), substr(name, 2, 2), strpos(name, 'b') - 1, "
        "starts_with(name, 'a'), ends_with(name, 'b'), contains(name, '.') FROM p",
    ),
    (
        "SELECT a.name.Replace('.', '$0'), 'a.ba\\$ba\\\\b'.Replace(a.name, b.name), "
        "a.name.Replace('', 'x') FROM p a, c b",
        "SELECT replace(a.name, '.', '$0'), replace('a.ba$ba\\b', a.name, b.name), a.name "
        "FROM p a, c b",
    ),
    (
        "SELECT name.Trim().Length, MAX(name.Trim()) FROM p GROUP BY name.Trim()",
        "SELECT length(trim(name)), MAX(trim(name)) FROM p GROUP BY trim(name)",
    ),
    ("SELECT TOP 3 id FROM p ORDER BY id DESC", "SELECT id FROM p ORDER BY id DESC LIMIT 3"),
    ("SELECT age * 2 AS twice FROM p HAVING twice > 70", "SELECT age * 2 FROM p WHERE age > 35"),
    (
        "SELECT COUNT(DISTINCT id, dept) FROM (FILTER p BY age > 30)",
        "SELECT COUNT(*) FROM p WHERE age > 30",
    ),
]


def shown(row, separator=","):
    return separator.join(
        "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
        for value in row
    )


@pytest.fixture(scope="module")
def peer():
    connection = duckdb.connect()
    connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
    for name, schema in SCHEMAS.items():
        columns = schema.replace(":", " ").replace("chararray", "text")
        connection.execute(f"CREATE TABLE {name} ({columns})")
        for row in TABLES[name]:
            connection.execute(f"INSERT INTO {name} VALUES ({','.join('?' * len(row))})", row)
    return connection


@pytest.mark.parametrize("query", QUERIES, ids=lambda q: q if isinstance(q, str) else q[0])
def test_agrees_with_duckdb(trotter, peer, query):
    ours, theirs = (query, query) if isinstance(query, str) else query
    for name, rows in TABLES.items():
        trotter.write(name, "".join(shown(row, "\t") + "\n" for row in rows))
    arrange = list if "ORDER BY" in ours else sorted
    expected = arrange(f"({shown(row)})" for row in peer.execute(theirs).fetchall())
    for flags in [], ["-t", "All"], ["-batch_rows", "3", "-piece_bytes", "64", "-threads", "3"]:
        assert arrange(trotter.lines(f"{LOADS}r = {ours};\nDUMP r;", *flags)) == expected


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT name, COUNT(*) FROM p", "name is neither grouped nor aggregated"),
        ("SELECT * FROM p GROUP BY id", "name is neither grouped nor aggregated"),
        ("SELECT age FROM p GROUP BY age + 1", "age is neither grouped nor aggregated"),
        ("SELECT dept FROM p GROUP BY dept HAVING age > 1", "age is neither grouped"),
        ("SELECT dept FROM p GROUP BY dept ORDER BY age", "age is neither grouped"),
        ("SELECT c.name FROM p, c GROUP BY p.name", "name is neither grouped"),
        ("SELECT DISTINCT dept FROM p ORDER BY age", "age is not selected"),
        ("SELECT id FROM p WHERE COUNT(*) > 1", "an aggregate cannot stand in WHERE"),
        ("SELECT 1 FROM p JOIN c ON MAX(age) = 1", "an aggregate cannot stand in ON"),
        ("SELECT COUNT(*) AS n FROM p GROUP BY n", "an aggregate cannot stand in GROUP BY"),
        ("SELECT SUM(MAX(age)) FROM p", "cannot stand in the argument of another"),
        ("SELECT COUNT(*) AS n FROM p HAVING MAX(n) > 1", "in the argument of another"),
        ("SELECT UPPER(DISTINCT name) FROM p", "DISTINCT needs an aggregate"),
        ("SELECT name FROM p, c", "more than one field answers to name"),
        ("SELECT x.name FROM p", "there is no table or field named x"),
        ("SELECT x.* FROM p", "there is no table named x"),
        ("SELECT p.nam FROM p", "there is no field named nam"),
        ("SELECT nam.Trim() FROM p", "there is no field named nam"),
        ("SELECT name.Trimm() FROM p", "a string has no method named Trimm"),
        ("SELECT name.Substring() FROM p", "Substring does not take 0 arguments"),
        ("SELECT age.Length FROM p", "only strings have methods"),
        ("SELECT nothing(age) FROM p", "there is no function named nothing"),
        ("SELECT id AS x, age AS x FROM p", "two fields the name x"),
        ("SELECT * AS x FROM p", "one value one name"),
        ("SELECT id FROM p ORDER BY 2", "there is no item 2"),
        ("SELECT 1 FROM p JOIN p ON 1 = 1", "two tables are named p"),
        ("SELECT 1 FROM p LEFT JOIN c ON city < c.id", "can only compare its two sides with ="),
        ("SELECT 1 FROM p JOIN c", "expected ON"),
        ("SELECT FROM p", "expected a field or a value"),
        ("SELECT id, FROM p", "expected a field or a value"),
        ('SELECT "open FROM p', "string is not closed"),
        ("SELECT id FROM p WHERE id NOT 3", "expected IN, BETWEEN, LIKE or MATCHES"),
        ("SELECT id FROM p WHERE id IN (SELECT id FROM c)", "a SELECT can only stand in FROM"),
        ("SELECT 1 FROM " + ", ".join(f"p t{n}" for n in range(101)), "more tables than the limit"),
        ("SELECT " + "CAST(" * 600 + "1", "nested more deeply than the limit"),
    ],
    ids=lambda text: text[:60],
)
def test_error(trotter, query, message):
    report = trotter.error(f"{LOADS}r = {query};\nDUMP r;")
    assert message in report
    assert "script.pig:5:" in report
