"""Text functions, beyond what the conformance cases show."""

import base64
import hashlib
import json
import random
import re
from pathlib import Path
from urllib.parse import quote, unquote_plus

import pytest

PIGGYBANK = "org.apache.pig.piggybank.evaluation."

# A line is a pattern and a text, then what OpenJDK 17 gave for replaceAll("<$0>"), the groups of
# matches(), the match and groups of find(), and split(-1). Nothing follows if it refused it.
JAVA_ANSWERS = [
    json.loads(line)
    for line in (Path(__file__).parent / "java_regex.jsonl").read_text("utf-8").split("\n")[:-1]
]


def evaluate(trotter, rows, *expressions):
    """For rows of texts, named a, b and c: the value of each expression as text, or None."""
    trotter.write(
        "in", "".join("\t".join("x" + quote(text) for text in row) + "\n" for row in rows)
    )
    names = "abc"[: len(rows[0])]
    decoded = ", ".join(f"Decode(SUBSTRING(${i}, 1, 9999999)) AS {n}" for i, n in enumerate(names))
    encoded = ", ".join(f"Encode(SPRINTF('x%s', {expression}))" for expression in expressions)
    lines = trotter.lines(f"""
        DEFINE Decode InvokeForString('java.net.URLDecoder.decode', 'String');
        DEFINE Encode InvokeForString('java.net.URLEncoder.encode', 'String');
        DEFINE Find REGEX_EXTRACT_ALL('false');
        rows = FOREACH (LOAD 'in') GENERATE {decoded};
        result = FOREACH rows GENERATE {encoded};
        DUMP result;""")
    return [
        [unquote_plus(cell[1:], errors="surrogateescape") if cell else None for cell in cells]
        for cells in (line[1:-1].split(",") for line in lines)
    ]


def regex_results(trotter, rows, pattern="a"):
    return evaluate(
        trotter,
        rows,
        f"REPLACE(b, {pattern}, '<$0>')",
        f"REGEX_EXTRACT_ALL(b, {pattern})",
        f"SPRINTF('%s%s', REGEX_EXTRACT(b, {pattern}, 0), Find(b, {pattern}))",
        f"STRSPLIT(b, {pattern}, -1)",
    )


def test_awkward_patterns_match_as_in_java(trotter):
    known = [row for row in JAVA_ANSWERS if row[2:]]
    results = regex_results(trotter, [row[:2] for row in known])
    assert [row[:2] + result for row, result in zip(known, results, strict=True)] == known


def test_patterns_that_java_refuses_are_malformed(trotter):
    refused = [row for row in JAVA_ANSWERS if not row[2:]]
    assert evaluate(trotter, refused, "REPLACE(b, a, '')") == [[None]] * len(refused)


def random_pattern(chance, depth=2):
    def piece():
        if depth and chance.random() < 0.25:
            body = random_pattern(chance, depth - 1)
            return chance.choice(["(", "(?:"]) + body + ")" + chance.choice(["", "", "?", "{2}"])
        atom = chance.choice(["a", "b", "c", "ab", " ", ".", "[ab]", "[^a]", r"\S", "^", "$"])
        return atom + chance.choice(["", "", "", "*", "+", "?", "*?", "+?", "*+", "{1,2}"])

    branches = range(chance.choice([1, 1, 1, 2, 3]))
    return "|".join("".join(piece() for _ in range(chance.randint(1, 4))) for _ in branches)


def test_shortcuts_agree_with_backtracking(trotter):
    """An empty look-ahead changes no match, but leaves the whole pattern to PCRE2."""
    chance = random.Random(1)
    rows = [
        (
            pattern,
            "".join(chance.choices(["a", "a", "b", "c", " ", "b" * 40], k=chance.randint(0, 6))),
        )
        for pattern in (random_pattern(chance) for _ in range(800))
        for _ in range(12)
        if pattern.count("*") + pattern.count("+") < 5
    ]
    results = regex_results(trotter, rows)
    assert results == regex_results(trotter, rows, "CONCAT('(?=)(?:', a, ')')")
    assert sum(result[1] is not None for result in results) > 500


def test_any_pattern_or_format_is_run_or_refused(trotter):
    chance = random.Random(2)
    parts = [*r"ab-^$[]()|*+?{},.&\1é#", "&&", r"\p{", r"\x{", r"\u", r"\Q", "(?x)", "(?<", r"\k<"]
    rows = [("".join(chance.choices(parts, k=chance.randint(1, 8))), "aé-") for _ in range(3000)]
    results = evaluate(trotter, rows, "REPLACE(b, a, a)")
    assert [None] in results and ["aé-"] in results
    for _ in range(40):
        text = "%" + "".join(chance.choices("%-#+ 0,(<19.tTdfsY", k=chance.randint(0, 4)))
        trotter.write("in", f"{text}\t5\n")
        done = trotter.run("DUMP (FOREACH (LOAD 'in') GENERATE SPRINTF($0, (long)$1));")
        assert done.returncode == 0 or "format" in done.stderr or "SPRINTF" in done.stderr


def test_bytes_that_are_not_utf8_pass_through(trotter):
    results = evaluate(
        trotter,
        [(b"a\xff \xc3\xa9\xe2\x82",)],
        "UPPER(a)",
        "SIZE(a)",
        "SUBSTRING(a, 1, 4)",
        "REGEX_EXTRACT_ALL(a, '(.*) (.)(.*)')",
        r"REPLACE(a, '[^\\p{ASCII}]', '?')",
        r"STRSPLIT(a, '\\s')",
    )
    assert results == [
        [
            "A\udcff É\udce2\udc82",
            "6",
            "\udcff é",
            "(a\udcff,é,\udce2\udc82)",
            "a? ???",
            "(a\udcff,é\udce2\udc82)",
        ]
    ]


def test_deep_backtracking_gives_the_answer_or_an_error(trotter):
    assert evaluate(trotter, [("ab" * 200_000,)], "REGEX_EXTRACT(a, '^(a|b)*$', 1)") == [["b"]]
    trotter.write("in", "a" * 60 + "cb\n")
    errors = trotter.error("rows = FILTER (LOAD 'in') BY $0 MATCHES '(a|aa)+b'; DUMP rows;")
    assert "too much backtracking" in errors


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("REGEX_EXTRACT(s, '(a', 1)", "a ( is not closed"),
        ("REGEX_EXTRACT(s, '" + "(" * 300 + "', 1)", "200 levels"),
        ("REGEX_EXTRACT(s, '(?<=ba+)', 0)", "cannot run the pattern"),
        ("SPRINTF('100%', s)", "no known conversion"),
        ("SPRINTF('%99999999999s', s)", "more than 1000000"),
        ("Unknown(s)", "no native form"),
        ("Mistyped(s)", "gives int"),
        (PIGGYBANK + "decode.Bin(s, 'low', 1, 'high')", "must be double"),
    ],
)
def test_bad_calls_are_refused_before_any_row(trotter, call, message):
    trotter.write("in", "")
    script = f"""
        DEFINE Unknown InvokeForString('java.lang.System.getenv', 'String');
        DEFINE Mistyped InvokeForString('java.lang.Integer.parseInt', 'String');
        rows = FOREACH (LOAD 'in' AS (s:chararray)) GENERATE {call};
        DUMP rows;"""
    without_jars = {"PIG_HOME": str(trotter.folder)}
    assert message in trotter.error(script, env=without_jars)


def test_searching_and_case_agree_with_python(trotter):
    chance = random.Random(3)
    rows = [
        (
            "".join(chance.choices(letters, k=chance.randrange(200))),
            "".join(chance.choices("aB", k=n)),
        )
        for letters in ("aB", "aBz@[`{", "aBéß")
        for n in (0, 1, 2, 3, 7, 40)
        for _ in range(30)
    ]
    calls = ["INDEXOF(a, b)", "LAST_INDEX_OF(a, b)", "SUBSTRING(a, 0, 70)", "UPPER(a)", "LOWER(a)"]
    assert evaluate(trotter, rows, *calls, "STRSPLIT(a, 'a', -1)") == [
        [str(a.find(b)), str(a.rfind(b)), a[:70], a.upper(), a.lower(), f"({a.replace('a', ',')})"]
        for a, b in rows
    ]


# The answers are Java's.
FORMATS = [
    ("%.2f", "double", "1.005", "1.01"),
    ("%.3f", "double", "9.9995", "10.000"),
    ("%.0f", "double", "0.5", "1"),
    ("%#.0f", "double", "0.04", "0."),
    ("%(,015.2f", "double", "-1234567.891", "(01,234,567.89)"),
    ("%08.1f", "double", "NaN", "     NaN"),
    ("%(f", "double", "-Infinity", "(Infinity)"),
    ("%+.2E", "double", "-0.0", "-0.00E+00"),
    ("%g", "double", "999999.5", "1.00000e+06"),
    ("%g", "double", "0.0001", "0.000100000"),
    ("%a", "double", "-2.5", "-0x1.4p1"),
    ("%.1f", "bigdecimal", "1E+5", "100000.0"),
    ("%#010X", "int", "233", "0X000000E9"),
    ("%x", "biginteger", "-255", "-ff"),
    ("%,d", "long", "-9223372036854775808", "-9,223,372,036,854,775,808"),
    ("%tF %<tT.%<tL %<tp", "long", "1700000000123", "2023-11-14 22:13:20.123 pm"),
    ("%-5.2S|%<h", "chararray", "zoë", "ZO   |1d856"),
]


def test_sprintf_prints_as_java_does(trotter):
    for kind in sorted({row[1] for row in FORMATS}):
        rows = [row for row in FORMATS if row[1] == kind]
        results = evaluate(trotter, [(row[0], row[2]) for row in rows], f"SPRINTF(a, ({kind})b)")
        assert results == [[row[3]] for row in rows]


def test_digests_agree_with_hashlib(trotter):
    texts = ["é" * size for size in range(1, 70)]
    trotter.write("in", "\n".join(texts))
    lines = trotter.lines("""
        DEFINE Short datafu.pig.hash.MD5('base64');
        DEFINE Long512 datafu.pig.hash.SHA('512');
        rows = FOREACH (LOAD 'in')
            GENERATE datafu.pig.hash.MD5($0), Short($0), datafu.pig.hash.SHA($0), Long512($0);
        DUMP rows;""")
    assert [line[1:-1].split(",") for line in lines] == [
        [
            hashlib.md5(data).hexdigest(),
            base64.b64encode(hashlib.md5(data).digest()).decode(),
            hashlib.sha256(data).hexdigest(),
            hashlib.sha512(data).hexdigest(),
        ]
        for data in map(str.encode, texts)
    ]


def test_unique_ids_do_not_depend_on_threads(trotter):
    trotter.write("in", "row\n" * 5000)
    script = "rows = FOREACH (LOAD 'in') GENERATE UniqueID(); DUMP rows;"
    ids = trotter.lines(script, "-piece_bytes", "100", "-threads", "4")
    assert len(set(ids)) == 5000
    assert ids == trotter.lines(script, "-piece_bytes", "100", "-threads", "1")


def test_xpath_reads_nothing_but_its_text(trotter):
    other = trotter.write("other.txt", "outside")
    rows = [
        (f'<!DOCTYPE r [<!ENTITY e SYSTEM "{other}"><!ENTITY i "in">]><r><b>&e;&i;</b></r>', "r/b"),
        ('<r xmlns="u" xmlns:p="v"><p:b>y<c>z</c></p:b><x><b>w</b></x></r>', "r/b"),
        ("<r><b></r>", "r/b"),
        ("<r/>", "r/["),
    ]
    calls = [f"{PIGGYBANK}xml.{name}(a, b)" for name in ("XPath", "XPathAll")]
    assert evaluate(trotter, rows, *calls) == [
        ["in", "(in)"],
        ["yz", "(y, z,w)"],
        [None, None],
        [None, None],
    ]


def test_case_is_mapped_alike_when_a_character_is_met_again(trotter):
    letters = "aZßéÿµΣςǅİıſжЁẞⱥＡ中😀"
    chance = random.Random(4)
    words = ["".join(chance.choices(letters, k=chance.randrange(1, 12))) for _ in range(3000)]
    trotter.write("words", "".join(word + "\n" for word in words))
    script = "w = LOAD 'words' AS (w:chararray); DUMP (FOREACH w GENERATE UPPER(w), LOWER(w));"
    assert trotter.lines(script) == [f"({word.upper()},{word.lower()})" for word in words]


@pytest.mark.parametrize(
    "pattern", [".*(ab|c).*", ".*?^a.*", ".*(a)b*\\1$.*", ".*+a.*", "(?s).*b\\b.*", ".*(?<=a)c?.+"]
)
def test_a_pattern_between_two_runs_of_anything(trotter, pattern):
    chance = random.Random(5)
    words = ["".join(chance.choices("aabc |é", k=chance.randrange(1, 7))) for _ in range(500)]
    trotter.write("words", "".join(word + "\n" for word in words))
    quoted = pattern.replace("\\", "\\\\")
    script = f"""w = LOAD 'words' AS (w:chararray);
        DUMP (FILTER w BY REPLACE(w, '[|]', '\\n') MATCHES '{quoted}');"""
    strict = pattern.replace("$", r"(?=\n?\Z)")
    expected = [f"({word})" for word in words if re.fullmatch(strict, word.replace("|", "\n"))]
    assert trotter.lines(script) == expected
