"""docs/functions.md is made from the tables that the binder reads."""

import re
import subprocess

import pytest
from conftest import COMMAND, ROOT


@pytest.fixture(scope="module")
def reference():
    done = subprocess.run([COMMAND, "-functions"], capture_output=True, text=True)
    assert done.returncode == 0, f"a signature does not parse: {done.stderr}"
    return done.stdout


def test_the_page_is_up_to_date(reference):
    assert (ROOT / "docs/functions.md").read_text() == reference, "run `make docs`"


def test_every_function_has_a_summary(reference):
    summaries = re.findall(r"^\| `(\S+)` \| `\(.*?` \| (.*) \|$", reference, re.MULTILINE)
    assert {"SUM", "ToDate", "math.POW"} <= {name for name, _ in summaries}
    assert [name for name, summary in summaries if not summary] == []
