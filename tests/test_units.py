"""The cmocka programs of tests/unit, built with sanitizers."""

import subprocess

import pytest
from conftest import ROOT, SANITIZED


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/*.c")))
def test_unit(name):
    done = subprocess.run([SANITIZED.parent / "unit" / name], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
