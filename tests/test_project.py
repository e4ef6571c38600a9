"""The shape of the tree, and the example that `make demo` runs."""

import re
from collections import Counter, defaultdict

from conftest import ROOT


def test_includes_point_one_way():
    layers = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    for path in ROOT.glob("src/**/*.[ch]*"):
        for folder in re.findall(r'^#include "(\w+)/', path.read_text(), re.M):
            assert layers.index(folder) <= layers.index(path.relative_to(ROOT).parts[1]), (
                f"{path}: {folder}/"
            )


def test_the_demo(trotter):
    text = (ROOT / "examples/visits.tsv").read_text()
    trotter.write("visits.tsv", text)
    countries = defaultdict(list)
    for visitor, country, _, page, seconds, _ in map(str.split, text.splitlines()):
        if int(seconds) >= 5:
            countries[country].append((visitor, page, int(seconds)))
    expected = []
    for country, visits in sorted(countries.items()):
        mean = int(sum(visit[2] for visit in visits) / len(visits) + 0.5)
        longest = ",".join(f"({p},{s})" for _, p, s in sorted(visits, key=lambda v: -v[2])[:2])
        expected.append(f"({country},{len({v[0] for v in visits})},{mean},{{{longest}}})")
    assert trotter.lines((ROOT / "examples/visits.pig").read_text())[1:] == expected


def test_the_script_in_the_readme(trotter):
    text = (ROOT / "examples/visits.tsv").read_text()
    trotter.write("visits.tsv", text)
    trotter.lines(re.search(r"```pig\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1])
    sections = Counter(line.split("\t")[3].split("/")[1] for line in text.splitlines())
    rows = (trotter.folder / "by_section/part-r-00000").read_text().splitlines()
    assert {row.split("\t")[0]: int(row.split("\t")[1]) for row in rows} == sections
