"""Runs the fenced examples of the manual, in a copy of examples/, and follows its links.

A block of `text` just after one is what it prints. A block of `error` has parts of its failure.
"""

import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = r"^```(pig|python|ruby)\n(.*?)^```\n(?:```(text|error)\n(.*?)^```\n)?"
# Their examples name users' jars and servers, so they are only parsed.
PARSED_ONLY = {"clusters.md", "jars.md", "remote.md"}
# Any example may use this relation.
VISITS = """visits = LOAD 'visits.tsv' AS (visitor:chararray, country:chararray, browser:chararray,
    page:chararray, seconds:int, clicks:int);\n"""
EXAMPLES = [
    pytest.param(page.name, *block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(BLOCK, page.read_text(), re.M | re.S), 1)
]


def run_python(code, folder, module_folder):
    (folder / "example.py").write_text(code)
    runner = ["-m", "pytest", "--basetemp=temporary"] if "def test_" in code else []
    return subprocess.run(
        [sys.executable, *runner, "example.py"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(module_folder)},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("page, language, code, outcome, expected", EXAMPLES)
def test_example(trotter, module_folder, page, language, code, outcome, expected):
    shutil.copytree(ROOT / "examples", trotter.folder, dirs_exist_ok=True)
    if "import trotter" in code:
        done = run_python(code, trotter.folder, module_folder)
    elif language == "pig":
        done = trotter.run(VISITS + code, *(["-dryrun"] if page in PARSED_ONLY else []))
    else:
        trotter.name = {"python": "driver.py", "ruby": "job.rb"}[language]
        done = trotter.run(code)
    if outcome == "error":
        assert done.returncode and all(line in done.stderr for line in expected.splitlines())
        return
    assert done.returncode == 0, done.stdout + done.stderr
    assert "note:" not in done.stderr
    assert not outcome or done.stdout == expected


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text(), re.M)
    assert sorted(listed) == [page.name for page in PAGES[1:]]
