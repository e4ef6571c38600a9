"""What the tests share. TROTTER names another build of the command to test."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
COMMAND = Path(os.environ.get("TROTTER", ROOT / "build/trotter")).resolve()
SANITIZED = ROOT / "build/sanitized/trotter"

# A sanitizer's report must not pass for the failure that a test expects.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "abort_on_error=1"


class Trotter:
    """Runs scripts in a folder of their own."""

    def __init__(self, folder, command=COMMAND):
        self.folder = folder
        self.command = command
        self.name = "script.pig"  # whose ending tells the language

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run(self, script, *flags, env=None, **options):
        self.write(self.name, script)
        return subprocess.run(
            [self.command, *flags, self.name],
            cwd=self.folder,
            env={**os.environ, "TZ": "UTC", **(env or {})},
            encoding="utf-8",
            errors="surrogateescape",
            timeout=300,
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options},
            stderr=subprocess.PIPE,
        )

    def lines(self, script, *flags, **options):
        """What a script that must succeed prints."""
        done = self.run(script, *flags, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    def error(self, script, *flags, **options):
        """The messages of a script that must fail without crashing."""
        done = self.run(script, *flags, **options)
        assert 0 < done.returncode < 126, done.stderr
        return done.stderr

    def stored(self, name):
        parts = sorted((self.folder / name).glob("part-*"))
        return [line for part in parts for line in part.read_text().splitlines()]


@pytest.fixture
def trotter(tmp_path):
    return Trotter(tmp_path)
