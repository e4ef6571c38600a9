"""Seeded random scripts over small random tables, whose results do not depend on the plan.

Run on its own for a long search: python tests/random_scripts.py FIRST_SEED COUNT
Each script is then compared with its unoptimized run, and every tenth in the other ways too.
"""

import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from conftest import COMMAND

TYPES = ["int", "long", "double", "chararray", "bytearray", "bigdecimal", "datetime"]
NUMBERS = ["int", "long", "double"]
WORDS = ["a", "b", "ab", "é", "a long word that is not held in place", "a long word that differs"]
VALUES = {
    "int": [-2, 0, 1, 2, 3, 7],
    "long": [-1, 0, 1, 2, 5_000_000_000],
    "double": [-1.5, 0.5, 1.0, 2.0, 1024.25],
    "chararray": WORDS,
    "bytearray": ["1", "01", "2", "x", "3.5"],
    "bigdecimal": ["1.50", "2.25", "-3.00", "123456789012345678901234567890.10"],
    "datetime": ["2024-01-01", "2024-02-29T10:00:00", "1969-12-31T23:59:59.999"],
    "{(x:int, y:chararray)}": ["{}", "{(1,a)}", "{(2,b),(1,a),(2,b)}", "{(,c)}"],
    "map[chararray]": ["[]", "[k#a]", "[j#b,k#c]", "[k#(x)]"],
}
BAG, MAP = list(VALUES)[-2:]
WAYS = [
    ["-t", "All"],
    ["-batch_rows", "3", "-piece_bytes", "40", "-threads", "3"],
    ["-batch_rows", "2", "-piece_bytes", "64", "-threads", "2", "-memory", "1"],
]


@dataclass
class Relation:
    name: str
    fields: list  # of (name, type)

    def of(self, *types):
        return [name for name, kind in self.fields if kind in types]

    def simple(self):
        return [field for field in self.fields if field[1] in TYPES]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.lines, self.relations, self.files, self.names = [], [], {}, 0

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def add(self, text, fields):
        relation = Relation(self.name("r"), fields)
        self.lines.append(f"{relation.name} = {text};")
        return relation

    def generate(self, source, items, block=None):
        """`items` are (expression, type); a FLATTEN has a list of types."""
        fields, texts = [], []
        for text, types in items:
            named = [(self.name("f"), t) for t in (types if isinstance(types, list) else [types])]
            fields += named
            texts.append(f"{text} AS ({', '.join(name for name, _ in named)})")
        body = f"GENERATE {', '.join(texts)}"
        return self.add(
            f"FOREACH {source} " + (f"{{ {block} {body}; }}" if block else body), fields
        )

    def load(self):
        types = ["int", "chararray", *self.random.choices(list(VALUES), k=3)]
        self.random.shuffle(types)
        fields = [(self.name("f"), kind) for kind in types]
        path = self.name("in")
        self.files[path] = "".join(
            "\t".join(str(self.pick([*VALUES[kind], ""])) for kind in types) + "\n"
            for _ in range(self.pick([0, 1, 5, 12, 25]))
        )
        return self.add(f"LOAD '{path}' AS ({', '.join(f'{n}:{t}' for n, t in fields)})", fields)

    def value(self, relation, kind, depth=2):
        constant = (
            f"'{self.pick(WORDS)}'" if kind == "chararray" else f"({kind}){self.pick([1, 2, 0])}"
        )
        choice = self.random.random()
        if depth and choice < 0.15:
            yes, no = (self.value(relation, kind, depth - 1) for _ in "12")
            return f"({self.condition(relation, depth - 1)} ? {yes} : {no})"
        if depth and choice < 0.35 and kind in ("int", "long"):
            left, right = (self.value(relation, kind, depth - 1) for _ in "12")
            return f"({left} {self.pick('+-/')} {right})"
        if choice < 0.45 and kind == "chararray" and relation.of(MAP):
            return f"{self.pick(relation.of(MAP))}#'{self.pick('jkk')}'"
        if choice < 0.45 and relation.of("bytearray"):
            return f"({kind}){self.pick(relation.of('bytearray'))}"
        return self.pick(relation.of(kind) * 4 + [constant])

    def condition(self, relation, depth=2):
        choice = self.random.random()
        if depth and choice < 0.4:
            left, right = (self.condition(relation, depth - 1) for _ in "12")
            return f"({left} {self.pick(['AND', 'AND', 'OR', 'AND NOT'])} {right})"
        if choice < 0.55:
            return f"{self.pick(relation.fields)[0]} IS {self.pick(['', 'NOT ', 'NOT '])}NULL"
        kind = self.pick(["int", "chararray", "double"])
        left, right = (self.value(relation, kind, depth and depth - 1) for _ in "12")
        return f"{left} {self.pick(['==', '!=', '!=', '<', '<=', '>='])} {right}"

    def keys(self, relations):
        shared = [t for t in TYPES if all(relation.of(t) for relation in relations)] or ["int"]
        types = self.random.choices(shared, k=self.pick([1, 1, 2]))
        return types, [
            f"{r.name} BY ({', '.join(self.pick(r.of(t) or ['0 + 1']) for t in types)})"
            for r in relations
        ]

    def two(self):
        first, second = self.pick(self.relations), self.pick(self.relations)
        return first, self.generate(second.name, second.fields[:4])

    def filter(self):
        relation = self.pick(self.relations)
        return self.add(f"FILTER {relation.name} BY {self.condition(relation)}", relation.fields)

    def project(self):
        relation = self.pick(self.relations)
        items = self.random.sample(relation.fields, min(3, len(relation.fields)))
        items += [(self.value(relation, kind), kind) for kind in ("int", "chararray")]
        items += [(f"FLATTEN({bag})", ["int", "chararray"]) for bag in relation.of(BAG)[:1]]
        return self.generate(relation.name, items)

    def join(self):
        first, second = self.two()
        _, (left, right) = self.keys([first, second])
        side = self.pick(["", "", "LEFT", "RIGHT", "FULL"])
        joined = self.add(f"JOIN {left} {side}, {right}", [])
        fields = [(f"${i}", kind) for i, (_, kind) in enumerate(first.fields + second.fields)]
        return self.generate(joined.name, self.random.sample(fields, min(5, len(fields))))

    def bag_item(self, relation, block):
        bag = relation.name
        for step in self.random.choices(
            ["filter", "distinct", "top", "order"], k=self.pick([0, 0, 1, 2])
        ):
            alias = self.name("b")
            if step in ("top", "order"):
                keys = ", ".join(n + self.pick(["", " DESC"]) for n, _ in relation.fields)
                block.append(f"{alias} = ORDER {bag} BY {keys};")
                if step == "top":
                    block.append(f"{alias} = LIMIT {alias} {self.pick([1, 2])};")
            elif step == "filter":
                block.append(f"{alias} = FILTER {bag} BY {self.condition(relation, 1)};")
            else:
                block.append(f"{alias} = DISTINCT {bag};")
            bag = alias
        field, kind = self.pick(relation.fields)
        items = [(f"COUNT({bag}.{field})", "long"), (f"COUNT_STAR({bag})", "long")]
        items += [(f"(IsEmpty({bag}) ? 1 : 0)", "int")]
        if kind in TYPES:
            items += [(f"FLATTEN({bag}.{field})", kind)]
        if kind in TYPES and kind != "bytearray":
            items += [(f"{self.pick(['MIN', 'MAX'])}({bag}.{field})", kind)] * 2
        if kind in NUMBERS:
            items += [(f"SUM({bag}.{field})", "double" if kind == "double" else "long")] * 2
        return self.pick(items)

    def group(self):
        inputs = self.pick([[self.pick(self.relations)], self.two()])
        types, clauses = self.keys(inputs)
        if self.random.random() < 0.15:
            types, clauses = ["chararray"], [f"{relation.name} ALL" for relation in inputs]
        inner = self.pick(["", "", " INNER"])
        grouped = self.add(f"COGROUP {', '.join(clauses)}{inner}", [])
        block = []
        items = [self.bag_item(self.pick(inputs), block) for _ in range(self.pick([1, 1, 3]))]
        return self.generate(grouped.name, [("FLATTEN(group)", types), *items], " ".join(block))

    def cube(self):
        source = self.pick(self.relations)
        kinds = self.random.choices(["int", "chararray"], k=2)
        items = [(self.value(source, kind), kind) for kind in [*kinds, "int", "chararray"]]
        relation = self.generate(source.name, items)
        first, second, number, word = (name for name, _ in relation.fields)
        way = self.pick(["CUBE", "ROLLUP"])
        cubed = self.add(f"CUBE {relation.name} BY {way}({first}, {second})", [])
        items = [(f"SUM(cube.{number})", "long"), (f"MAX(cube.{word})", "chararray")]
        items += [
            ("COUNT_STAR(cube)", "long"),
            ("COUNT(cube)", "long"),
            ("COUNT_STAR(some)", "long"),
        ]
        items = [("FLATTEN(group)", kinds), *self.random.sample(items, 2)]
        return self.generate(cubed.name, items, f"some = FILTER cube BY {number} > 0;")

    def union(self):
        sides = [
            self.generate(r.name, [(self.value(r, kind), kind) for kind in ("int", "chararray")])
            for r in self.two()
        ]
        return self.add(f"UNION {sides[0].name}, {sides[1].name}", sides[0].fields)

    def cross(self):
        first, second = self.two()
        few = self.add(f"LIMIT (ORDER {second.name} BY *) 3", second.fields)
        crossed = self.add(f"CROSS {first.name}, {few.name}", [])
        return self.generate(crossed.name, [first.fields[0], few.fields[0]])

    def distinct(self):
        relation = self.pick(self.relations)
        return self.add(f"DISTINCT {relation.name}", relation.fields)

    def order(self):
        relation = self.pick(self.relations)
        fields = self.random.sample(relation.fields, len(relation.fields))
        keys = ", ".join(name + self.pick(["", " DESC"]) for name, _ in fields)
        if self.random.random() < 0.3:
            fields = [(f"rank_{relation.name}", "long"), *relation.fields]
            ranked = self.add(f"RANK {relation.name} BY {keys} {self.pick(['', 'DENSE'])}", fields)
            return self.generate(ranked.name, fields)
        ordered = f"(ORDER {relation.name} BY {keys})"
        return self.add(f"LIMIT {ordered} {self.pick([1, 3, 8])}", relation.fields)

    def scalar(self):
        source, relation = self.pick(self.relations), self.pick(self.relations)
        count = self.generate(f"(GROUP {source.name} ALL)", [(f"COUNT({source.name})", "long")])
        return self.generate(relation.name, [*relation.fields[:3], (f"{count.name}.$0", "long")])

    def twice(self):
        """The statements so far again under other names, but for one constant or keyword."""
        prefix, relation = self.name("again"), self.relations[-1]
        lines = re.sub(r"\br\d+\b", rf"{prefix}\g<0>", "\n".join(self.lines))
        lines = lines.replace("rank_r", f"rank_{prefix}r")
        old, new = self.pick([(" DESC", ""), (" LEFT", ""), ("MIN", "MAX"), (")1", ")2"), ("", "")])
        self.lines.append(new.join(lines.rsplit(old, 1)) if old else lines)
        return self.add(f"UNION {relation.name}, {prefix}{relation.name}", relation.fields)

    def script(self):
        self.relations = [self.load(), self.load()]
        steps = [self.filter, self.filter, self.project, self.join, self.group, self.group]
        steps += [
            self.union,
            self.cross,
            self.distinct,
            self.order,
            self.scalar,
            self.twice,
            self.cube,
        ]
        for _ in range(self.random.randint(2, 6)):
            self.relations = [*self.relations[-2:], self.pick(steps)()]
        stored = self.relations[-self.pick([1, 1, 2, 3]) :]
        return "\n".join(self.lines + [f"STORE {r.name} INTO '$out/{r.name}';" for r in stored])


def results(command, folder, out, flags):
    done = subprocess.run(
        [command, "-lenient", "-p", f"out={out}", *flags, "script.pig"],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, f"{flags}\n{done.stderr}"
    parts = sorted((folder / out).glob("*/part-*"))
    return {part.parent.name: sorted(part.read_text().splitlines()) for part in parts}


def check(command, seed, ways=WAYS):
    """Fails unless all ways of running agree. Returns how many rows were stored."""
    generator = Generator(seed)
    script = generator.script()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, content in {"script.pig": script, **generator.files}.items():
            (folder / path).write_text(content)
        try:
            expected = results(command, folder, "out", [])
            for i, flags in enumerate(ways):
                assert results(command, folder, f"out{i}", flags) == expected, flags
        except (AssertionError, subprocess.TimeoutExpired) as fault:
            raise AssertionError(f"seed {seed}: {fault}\n{script}") from None
    return sum(map(len, expected.values()))


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    seeds = range(first, first + count)
    print(
        sum(check(COMMAND, seed, WAYS[:1] if seed % 10 else WAYS) for seed in seeds), "rows agreed"
    )
