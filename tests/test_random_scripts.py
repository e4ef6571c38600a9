"""The optimizer, the size of batches, threads and spilling never change a result."""

import pytest
import random_scripts
from conftest import COMMAND, SANITIZED


@pytest.mark.parametrize(
    ("command", "seeds"),
    [(COMMAND, range(600)), (SANITIZED, range(600, 750))],
    ids=["plain", "sanitized"],
)
def test_all_ways_agree(command, seeds):
    assert sum(random_scripts.check(command, seed) for seed in seeds) > len(seeds)
