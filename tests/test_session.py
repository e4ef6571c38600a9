"""Parameters, macros and commands, and what is checked before the first side effect."""

import random
import re

import pytest

LOAD = "a = LOAD 'in' AS (x:int);\n"


@pytest.fixture(autouse=True)
def files(trotter):
    trotter.write("in", "1\n")
    trotter.write("old/day/part", "precious\n")


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("b = LOAD 'absent'; STORE b INTO 'old';", "'absent' does not exist"),
        ("mkdir new\nb = LOAD 'new/x'; DUMP b;", "'new/x' does not exist"),
        ("b = LOAD 'old/day'; DUMP b;", "removed before it is read"),
        ("b = LOAD 'old'; STORE b INTO 'old';", "removed before it is read"),
        (LOAD + "STORE a INTO 'in';", "already exists"),
        (LOAD + "STORE a INTO 'x'; DUMP a; STORE a INTO 'x';", "already exists"),
        ("mv absent old", "does not exist"),
        ("cd absent", "no folder"),
        ("fs -rn x", "Did you mean -rm?"),
        ("exec child.pig", "nothing"),
        ("sh true\nrun child.pig", "nothing"),
        ("sh true\nb = LOAD 'in'; c = FOREACH b GENERATE name; DUMP c;", "name"),
        ("cp in new\nb = LOAD 'new'; c = FOREACH b GENERATE Absent($0); DUMP c;", "Absent"),
        (LOAD + "STORE a INTO 's'; b = LOAD 's'; c = FILTER b BY typo > 1; DUMP c;", "typo"),
        (
            "cp in s\nb = LOAD 's' USING TextLoader AS (t); c = FILTER b BY typo > 1; DUMP c;",
            "typo",
        ),
        ("IMPORT 'absent.pig';", "absent.pig"),
        ("ILLUSTRATE a", "no relation named a"),
        ("b = LOAD 'absent'; ILLUSTRATE b", "absent"),
        ("sql select 1", "not supported yet"),
    ],
)
def test_mistakes_are_found_before_a_delete(trotter, rest, message):
    trotter.write("child.pig", "DUMP nothing;")
    assert message in trotter.error("rmf old\n" + rest)
    assert (trotter.folder / "old/day/part").exists()


@pytest.mark.parametrize(
    "script",
    [
        "sh echo 1 > new\nb = LOAD 'new'; DUMP b;",
        "cp in old\nb = LOAD 'old/i*'; DUMP b;",
        LOAD + "sh rm -r old\nSTORE a INTO 'old'; b = LOAD 'old'; DUMP b;",
        LOAD + "mv old older\nSTORE a INTO 'old'; b = LOAD 'old'; DUMP b;",
        LOAD + "fs -rm -r o*\nSTORE a INTO 'old'; b = LOAD 'old'; DUMP b;",
        LOAD + "STORE a INTO 'link/new'; exec; b = LOAD 'old/new'; DUMP b;",
        LOAD + "STORE a INTO 's'; b = LOAD 's'; c = FOREACH b GENERATE $0; DUMP c;",
        LOAD + "sh echo 'b = DISTINCT a\\;' > made.pig\nrun made.pig\nDUMP b;",
        LOAD + "STORE a INTO 'n';\nexec\nrun reader.pig\nDUMP b;",
    ],
)
def test_what_an_earlier_statement_makes_is_checked_later(trotter, script):
    (trotter.folder / "link").symlink_to("old")
    trotter.write("reader.pig", "%declare v `cat n/part*`\nb = FOREACH a GENERATE $v;")
    assert trotter.lines(script) == ["(1)"]


@pytest.mark.parametrize(
    "script",
    [
        "rm old/$day",
        "rmf $day",
        "fs -rm -r old/${day}*",
        "fs -rmr 'old/$day/'",
        "sh rm -rf old/$day",
        "%declare path 'old/$day'\nrmf $path",
        "exec -param path=old/$day child.pig",
        LOAD + "STORE a INTO 'old/$day' USING PigStorage(',', '-overwrite true');",
    ],
)
def test_empty_parameter_cannot_widen_a_delete(trotter, script):
    trotter.write("child.pig", "rmf $path")
    assert "the parameter day is empty" in trotter.error(script, "-p", "day=")
    assert (trotter.folder / "old/day/part").exists()


def test_empty_parameter_beside_a_name_is_fine(trotter):
    trotter.lines("rmf old$suffix", "-p", "suffix=")
    assert not (trotter.folder / "old").exists()


def test_space_in_a_parameter_cannot_split_a_delete(trotter):
    assert "holds a space" in trotter.error("rmf $path", "-p", "path=old copy")
    assert (trotter.folder / "old").exists()
    trotter.lines("rmf $paths", "-p", "paths='old in'")
    assert not (trotter.folder / "old").exists()


def test_backticks_run_once(trotter):
    trotter.write("lib.pig", "%declare w `echo lib >> log`")
    trotter.lines("%declare v `echo main >> log`\nIMPORT 'lib.pig';")
    assert (trotter.folder / "log").read_text() == "main\nlib\n"


def test_paths_do_not_open_comments(trotter):
    script = "fs -cat old/*/$name -- it's $nothing\nsh echo --flag $name /* note */\ncat in"
    assert trotter.lines(script, "-p", "name=part") == ["precious", "--flag part", "1"]


def test_command_words_are_not_reserved(trotter):
    script = """DEFINE m(r) RETURNS o { $o = FOREACH $r GENERATE {(x)} AS b:{ run : (y:int)}; };
        set = LOAD 'in' AS (x:int); ls = m(set); DUMP ls;"""
    assert trotter.lines(script) == ["({(1)})"]


def test_value_cannot_end_a_string_in_double_quotes(trotter):
    script = LOAD + 'b = SELECT "$v" AS v FROM a; DUMP b;'
    assert trotter.lines(script, "-p", "v=5\" it's") == ["(5\" it's)"]


def test_error_in_a_macro_shows_the_lines_that_were_written(trotter):
    trotter.write("lib.pig", "\nDEFINE m(r, f) RETURNS o {\n$o = FOREACH $r GENERATE $f;\n};")
    message = trotter.error("IMPORT 'lib.pig';\n" + LOAD + "b = m(a, typo);\nDUMP b;")
    assert "lib.pig:3:26: error" in message
    assert "script.pig:3:5: from: the macro called here" in message


def chain(count, calls):
    macros = [f"DEFINE m{i}() RETURNS void {{ {f'm{i + 1}();' * calls} }};" for i in range(count)]
    return "\n".join([*macros, f"DEFINE m{count}() RETURNS void {{ }};", "m0();"])


@pytest.mark.parametrize("flags", [[], ["-check"]])
@pytest.mark.parametrize(
    ("script", "message"),
    [
        (chain(101, 1), "limit of 100 levels"),
        (chain(40, 2), "limit of 100000 expansions"),
        ("%declare v x\n" + "%declare v $v$v\n" * 40, "limit of 16 MB"),
        ("DEFINE m() RETURNS void { m(); };\nm();", "calls itself"),
        ("exec script.pig", "limit of 100 levels"),
    ],
    ids=["depth", "count", "bytes", "recursion", "exec"],
)
def test_expansion_has_limits(trotter, script, message, flags):
    assert message in trotter.error(script, *flags)


def test_set_applies_to_statements_above_it(trotter):
    script = """b = FOREACH a GENERATE ToDate('2024-01-01', 'yyyy-MM-dd');
        SET pig.datetime.default.tz '+09:00'; DUMP b;"""
    assert trotter.lines(LOAD + script) == ["(2024-01-01T00:00:00.000+09:00)"]


def test_listings(trotter):
    here = trotter.folder.resolve()
    script = (
        "cd old\npwd\nls\nls day\nfs -ls -R -C .\nfs -du -s day\nfs -count .\nfs -tail day/part"
    )
    assert [line.split() for line in trotter.lines(script)] == [
        [f"file:{here}/old"],
        [f"file:{here}/old/day", "<dir>"],
        [f"file:{here}/old/day/part<r", "1>", "9"],
        ["day"],
        ["day/part"],
        ["9", "9", "day"],
        ["2", "1", "9", "."],
        ["precious"],
    ]


@pytest.mark.parametrize(
    "command",
    [
        "cp old old/day",
        "mv old old",
        "fs -cp in old/day/part",
        "fs -mv in old/day/part",
        "fs -rm old",
    ],
)
def test_file_commands_that_would_lose_data_fail(trotter, command):
    trotter.error(command)
    assert (trotter.folder / "old/day/part").read_text() == "precious\n"


def test_mangled_scripts_never_crash(trotter):
    """Only checks and expands, so that no command of a mangled script runs."""
    whole = """%default n 2\n%declare p "old/$n"\nREGISTER a/*.jar\nIMPORT 'lib.pig';
        DEFINE m(r, k) RETURNS o, q { t = LIMIT $r $n; SPLIT t INTO $o IF $k > 1, $q OTHERWISE; };
        a = LOAD '${p}' AS (x:int); b, c = m(a, 'x'); SET k 'v'; rmf $p/ -- note
        fs -cp -f in 'x' /* note */ y; run -param z=1 lib.pig\nDUMP b\n\\de c;
        STORE c INTO '\\$x';"""
    pieces = re.findall(r"\w+|.", whole, re.DOTALL)
    chance = random.Random(1)
    trotter.write("lib.pig", "%default z 0")
    names = [f"{i}.pig" for i in range(1500)]
    for name in names:
        mangled = pieces[: chance.randrange(1, 3 * len(pieces))]
        for _ in range(chance.randrange(1, 5)):
            at = chance.randrange(len(mangled) + 1)
            mangled[at : at + chance.randrange(3)] = chance.sample(pieces, chance.randrange(3))
        trotter.write(name, "".join(mangled))
    assert trotter.lines(whole, "-check") == []
    assert "syntax OK" in trotter.error("", "-check", *names)
    trotter.error("", "-dryrun", *names)
