"""Each fuzz target, on its seeds and on seeded damage to them. `make fuzz` goes much further."""

import os
import random
import subprocess

import pytest
from conftest import SANITIZED, damage
from fuzz_targets import TARGETS, lay_out


def replay(folder, inputs):
    """Returns the messages."""
    (folder / "inputs").mkdir()
    for i, content in enumerate(inputs):
        (folder / f"inputs/{i}").write_bytes(content)
    done = subprocess.run(
        [SANITIZED.parent / "fuzz", *(f"inputs/{i}" for i in range(len(inputs)))],
        cwd=folder,
        env={**os.environ, "TZ": "UTC"},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        timeout=600,
    )
    messages = done.stderr.split("fuzz: running ")[1:]
    assert done.returncode == 0, f"{inputs[len(messages) - 1]}\n{done.stderr[-6000:]}"
    return messages


def mutate(seed, other, dice):
    """Damages all but the first byte, or splices in words of another seed."""
    words, spare = seed[1:].split(b" "), other[1:].split(b" ")
    at = dice.randrange(len(words))
    words[at : at + dice.randrange(2)] = dice.choices(spare, k=dice.randrange(3))
    return seed[:1] + (b" ".join(words) if dice.random() < 0.5 else damage(seed[1:] + b"\n", dice))


@pytest.mark.parametrize("name", TARGETS)
def test_target(tmp_path, name):
    seeds = lay_out(name, tmp_path)
    dice = random.Random(int(os.environ.get("SEED", 1)))
    count = int(os.environ.get("ROUNDS", 1000))
    messages = replay(tmp_path, [mutate(*dice.choices(seeds, k=2), dice) for _ in range(count)])
    refused = sum("error: " in message for message in messages)
    assert count / 100 < refused < count * 0.95


def test_a_fuzzed_script_is_confined(tmp_path):
    inside = tmp_path / "inside"
    inside.mkdir()
    lay_out("script", inside)
    (tmp_path / "secret").write_text("1\n")
    scripts = [
        "%declare x `touch made`",
        "sh touch made",
        "fs -touchz made",
        "mkdir made",
        "rmf data",
        "mv data made",
        "STORE (LOAD 'data') INTO 'made';",
        "DUMP (STREAM (LOAD 'data') THROUGH `touch made`);",
        "def f():\n    pass\nopen('made', 'w')\n",
        "DUMP (LOAD '../secret');",
        f"DUMP (LOAD '{tmp_path}/secre?');",
        "DUMP (LOAD '.?/secret');",
        f"REGISTER '{tmp_path}/secret' USING jython AS f;",
    ]
    messages = replay(inside, [b"\0" + script.encode() for script in scripts])
    assert all("error: " in message for message in messages[2:])
    assert (inside / "data/people.tsv").exists() and not list(tmp_path.rglob("*made*"))
