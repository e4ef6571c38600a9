"""Every conformance case, in each way of running that must not change a result."""

import subprocess

import pytest
from conftest import COMMAND, ROOT, SANITIZED

CASES = ROOT / "tests/conformance"
TINY = "-batch_rows 2 -piece_bytes 16 -threads 3"


@pytest.mark.parametrize(
    "engine",
    [
        f"{COMMAND}",
        f"{COMMAND} -t All",
        f"{COMMAND} {TINY}",
        f"{SANITIZED}",
        f"{SANITIZED} {TINY} -memory 1",
    ],
    ids=["plain", "unoptimized", "tiny", "sanitized", "sanitized-tiny-spilling"],
)
def test_cases(engine):
    command = [CASES / "run", engine, "--pending", CASES / "pending.txt"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
