"""What the tests share. TROTTER names another build of the command to test."""

import os
import random
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
import servers

ROOT = Path(__file__).resolve().parent.parent
COMMAND = Path(os.environ.get("TROTTER", ROOT / "build/trotter")).resolve()
SANITIZED = ROOT / "build/sanitized/trotter"

# A sanitizer's report must not pass for the failure that a test expects.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "abort_on_error=1"
servers.forget_real_stores()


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


@pytest.fixture(scope="session")
def module_folder(tmp_path_factory):
    """Has the Python module of build/, as pip lays it out."""
    folder = tmp_path_factory.mktemp("module")
    command = ["cmake", "--install", ROOT / "build", "--component", "python", "--prefix", folder]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return folder


@pytest.fixture
def seconds_by_folder(trotter):
    """Lays out the visits that the inline examples read. Gives each folder's seconds, by name."""
    text = (ROOT / "examples/visits.tsv").read_text()
    trotter.write("visits.tsv", text)
    folders = defaultdict(list)
    for _, _, _, page, seconds, _ in map(str.split, text.splitlines()):
        for folder in filter(None, page.split("/")):
            folders[folder].append(int(seconds))
    assert folders
    return sorted(folders.items())


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with servers.start_s3(tmp_path_factory.mktemp("s3")) as store:
        yield store


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    with servers.start_hdfs(tmp_path_factory.mktemp("hdfs"), "dfs.ls.limit=7") as store:
        yield store


@pytest.fixture
def mock():
    """Starts a servers.Mock."""
    started = []
    yield lambda *arguments: started.append(servers.Mock(*arguments)) or started[-1]
    for server in started:
        server.shutdown()
        server.server_close()


def damage(content, dice):
    """Overwrites, drops or repeats a few bytes, or cuts off the end."""
    at = dice.randrange(len(content))
    middle = dice.choice([b"", b"\xff", b"\0", dice.randbytes(1), content[at : at + 3] * 2])
    return content[:at] + (middle + content[at + 1 :] if dice.random() < 0.9 else b"")


@pytest.fixture
def survives_damage(tmp_path):
    """Loads damaged copies of a file, with the sanitizers if that build exists."""

    def check(content, loader, count=150):
        runner = Trotter(tmp_path, SANITIZED if SANITIZED.exists() else COMMAND)
        dice = random.Random(1)
        reported = 0
        for _ in range(count):
            runner.write("damaged", damage(content, dice))
            done = runner.run(f"a = LOAD 'damaged' USING {loader}; DUMP a;", "-piece_bytes", "64")
            assert 0 <= done.returncode < 126, done.stderr
            assert "damaged" in done.stderr or done.returncode == 0, done.stderr
            reported += bool(done.stderr)
        assert reported > count / 10

    return check
