"""The JSON loaders and JsonStorage against Python's json module."""

import json
import random

import pytest

SCHEMA = "n:long, s:chararray, t:(x:double, s:chararray), b:{(k:int)}, m:map[chararray]"
NESTED = "com.twitter.elephantbird.pig.load.JsonLoader('-nestedLoad')"


def random_row(dice):
    def text():
        return "".join(dice.choices('\\\\\\""{}[],: a\n\té😀\x01', k=dice.choice([0, 3, 90])))

    row = {
        "n": dice.getrandbits(62),
        "s": text(),
        "t": {"x": dice.random(), "s": text()},
        "b": [{"k": k} for k in range(dice.randrange(3))],
        "m": {text(): text() for _ in range(dice.randrange(3))},
    }
    return {key: value if dice.random() < 0.9 else None for key, value in row.items()}


def spell(row, dice):
    members = [*row.items(), ("unused" * dice.randrange(9), [row, {}])]
    dice.shuffle(members)
    separators = dice.choice([(",", ":"), (" ,\t", " : ")])
    return json.dumps(dict(members), ensure_ascii=dice.random() < 0.5, separators=separators)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_values_survive_loading_and_storing(trotter, line_end):
    dice = random.Random(1)
    rows = [random_row(dice) for _ in range(2000)]
    trotter.write("in", line_end.join(spell(row, dice) for row in rows))
    script = f"a = LOAD 'in' USING JsonLoader('{SCHEMA}'); STORE a INTO 'out' USING JsonStorage();"
    trotter.lines(script, "-strict", "-piece_bytes", "5000", "-threads", "3")
    assert [json.loads(line) for line in trotter.stored("out")] == rows


@pytest.mark.parametrize(
    "line",
    [
        '{"n":1',
        '{"n":1,"s":"a',
        '{"n":1}x',
        '{"n":1,}',
        '{"n":1 "s":2}',
        "{n:1}",
        '{"n":[}]}',
        "",
        '{"n":tru}',
        '{"n":"1" "2"}',
        '{"n":"\\x"}',
        '{"n":}',
        '{"n":' + "[" * 99999 + "]" * 99999 + "}",
    ],
    ids=lambda line: line[:16],
)
def test_a_bad_line_is_a_note_and_spoils_no_other(trotter, line):
    trotter.write("in", f'{{"n":1}}\n{line}\n{{"n":3}}\n')
    done = trotter.run("a = LOAD 'in' USING JsonLoader('n:chararray'); DUMP a;")
    assert done.stdout.split() == ["(1)", "()", "(3)"]
    assert "in:2" in done.stderr


@pytest.mark.parametrize("loader", ["JsonLoader('s:chararray')", NESTED], ids=["pig", "bird"])
def test_text_that_is_not_utf8_passes_with_a_note(trotter, loader):
    trotter.write("in", b'{"s":"caf\xe9"}\n')
    done = trotter.run(f"a = LOAD 'in' USING {loader}; DUMP a;")
    assert "caf\udce9" in done.stdout
    assert "not UTF-8" in done.stderr


def test_only_the_fields_that_are_used_are_parsed(trotter):
    trotter.write("in", '{"n":1,"m":"many"}\n')
    script = "a = LOAD 'in' USING JsonLoader('n:int, m:int'); b = FOREACH a GENERATE {}; DUMP b;"
    assert trotter.lines(script.format("n"), "-strict") == ["(1)"]
    assert "'many' in the field m at in:1" in trotter.error(script.format("m"), "-strict")


@pytest.mark.parametrize("loader", [f"JsonLoader('{SCHEMA}')", NESTED], ids=["pig", "bird"])
def test_random_damage_never_crashes(survives_damage, loader):
    row = {"n": 1, "s": '😀"', "t": {"x": 1.5, "s": ""}, "b": [{"k": 1}, 2], "m": {"k": [None]}}
    survives_damage(f"{json.dumps(row)}\n".encode() * 3, loader)
