"""Fails the Nth allocation or system call for every N, and kills runs at every call and at random.

However it ends, a run gives the right result or an error, each output is as it was or whole, and
nothing else is left. faults/faults.c does the harm. `make faults` tries every N, not a sample.
"""

import gzip
import itertools
import os
import random
import select
import shutil
import signal
import subprocess
import time

import pytest
from conftest import COMMAND, ROOT

THOROUGH = "THOROUGH" in os.environ
STEPS = {"memory {}": 47, "memory {}+": 199, "system {}": 3, "system {}+": 17, "kill {}": 11}

PEOPLE = "a = LOAD 'data/people.tsv' AS (id:int, name:chararray, age:int, gpa:double, dept, city);"
SPILLING = "-memory 1 -piece_bytes 100 -threads 2"


def round_trip(name, storer, loader=None):
    return f"STORE a INTO '{name}' USING {storer}; DUMP (LOAD '{name}' USING {loader or storer});"


# Each is a script and its flags. The folder 'old' is there before it runs.
JOBS = {
    "rows": (
        """%default least 20
        IMPORT 'macros.pig'; b = older(a, $least);
        SPLIT b INTO c IF name MATCHES '[a-m].*e+', d OTHERWISE;
        STORE c INTO 'new/c' USING PigStorage(',', '-schema');
        STORE (FOREACH d GENERATE (bigdecimal)gpa * 12345678901234567890.5BD, UPPER(name),
            ToString(ToDate(id * 86400000L), 'yyyy-MM-dd'))
            INTO 'old' USING PigStorage(',', '-overwrite true');
        DESCRIBE d; e = LOAD 'new/c'; DUMP (FOREACH e GENERATE *, $0 / 2.0);
        DUMP (LOAD 'parts/*/*');""",
        "",
    ),
    "spilling": (
        """c = LOAD 'data/cities.tsv' AS (n, town);
        j = JOIN a BY city LEFT, c BY $0;
        g = FOREACH (GROUP j BY dept) { o = ORDER j BY id; GENERATE group, COUNT(j), o.name; }
        STORE (RANK g BY group) INTO 'ranked';
        STORE (ORDER (DISTINCT (CROSS c, (LIMIT a 2))) BY $0, $3 PARALLEL 2) INTO 'crossed';""",
        SPILLING,
    ),
    "loop": (
        """n = FOREACH (GROUP a ALL) GENERATE COUNT(a) AS rest;
        WHILE (n.rest > 2) { n = FOREACH n GENERATE rest / 2 AS rest; }
        STORE n INTO 'n';""",
        SPILLING,
    ),
    "formats": (
        round_trip("csv", "Csv()")
        + round_trip("json", "JsonStorage()", "JsonLoader()")
        + round_trip("bin", "BinStorage()")
        + round_trip("multi", "MultiStorage('multi', '4')", "TextLoader()")
        + "DUMP (LOAD 'utf16');",
        "",
    ),
    "avro": ("SET avro.output.codec deflate;" + round_trip("avro", "AvroStorage()"), ""),
    "parquet": (round_trip("parquet", "ParquetStorer()", "ParquetLoader()"), ""),
    "compression": (
        "".join(round_trip(f"out.{e}", "PigStorage()") for e in ["gz", "bz2", "zst", "lz4"]),
        "",
    ),
    "stream": (
        """DEFINE files `cat in >out` INPUT('in') OUTPUT('out') SHIP('macros.pig');
        STORE (STREAM (STREAM a THROUGH `tr a-z A-Z`) THROUGH files) INTO 'streamed';""",
        "",
    ),
    "commands": ("cp data/cities.tsv copy\nmv copy moved\ncat moved\nfs -cat parts/*/*\n", ""),
}


def contents(folder):
    """The names of the files below it, and their joined bytes, since parts may be cut anywhere."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    joined = b"".join(path.read_bytes() for path in paths)
    if folder.name == "avro":  # whose last bytes are a random marker
        joined = joined.replace(joined[-16:], b"")
    if folder.suffix == ".gz":  # ISA-L does not always choose the same matches
        joined = gzip.decompress(joined)
    return [path.relative_to(folder) for path in paths], joined


def outputs(folder):
    """Of each file or output folder in it, hidden or not."""
    places = [*folder.glob("*"), *folder.glob("new/*")]
    return {
        str(p.relative_to(folder)): contents(p) if p.is_dir() else p.read_bytes()
        for p in places
        if p.name not in ("new", "data", "parts")
    }


class Job:
    def __init__(self, trotter, script, flags):
        self.folder = trotter.folder
        self.command = [COMMAND, *flags.split(), "script.pig"]
        shutil.copytree(ROOT / "tests/conformance/data", self.folder / "data")
        (self.folder / "temporary").mkdir()
        trotter.write("script.pig", script)
        trotter.write("macros.pig", "DEFINE older(r, n) RETURNS o { $o = FILTER $r BY age > $n; };")
        trotter.write("utf16", "é\t1\n".encode("utf-16"))
        for name in "ab":
            trotter.write(f"parts/{name}/rows", name + "\n")
        self.write_old = lambda: trotter.write("old/part-m-00000", "precious\n")
        self.write_old()
        self.before = outputs(self.folder)
        done = self.run()
        assert done.returncode == 0, done.stderr
        self.printed, self.after = done.stdout, outputs(self.folder)
        self.reset()

    def reset(self, keeps_leftovers=False):
        for name, content in outputs(self.folder).items():
            path = self.folder / name
            if content != self.before.get(name) and (name in self.after or not keeps_leftovers):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        (self.folder / "temporary").mkdir(exist_ok=True)
        self.write_old()

    def run(self, fault=None, meanwhile=None):
        """Also waits for every process that the run started, since they inherit a pipe."""
        env = {**os.environ, "TMPDIR": str(self.folder / "temporary")}
        if fault:
            env |= {"FAULT": fault, "LD_PRELOAD": str(ROOT / "build/libfaults.so")}
        watched, inherited = os.pipe()
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(
            self.command, cwd=self.folder, env=env, pass_fds=[inherited], errors="replace", **pipes
        ) as process:
            os.close(inherited)
            try:
                meanwhile and meanwhile(process)
                printed, messages = process.communicate(timeout=120)
            finally:
                process.kill()
        assert select.select([watched], [], [], 60)[0], f"{fault}: a process was left"
        os.close(watched)
        return subprocess.CompletedProcess(self.command, process.returncode, printed, messages)

    def check(self, done, what, may_leave_drafts):
        """A draft that could not be removed is hidden, and the next run must remove it."""
        what = f"{what}: status {done.returncode}\n{done.stderr}"
        now = outputs(self.folder)
        left = [name for name in now if ".trotter-" in name]
        left += os.listdir(self.folder / "temporary")
        for name in {*self.before, *self.after, *now} - {*left, "temporary", "copy"}:
            allowed = [self.after.get(name)] + [self.before.get(name)] * bool(done.returncode)
            assert now.get(name) in allowed, f"{name} is wrong after {what}"
        assert done.returncode or done.stdout == self.printed, what
        assert may_leave_drafts or not left, f"{left} left after {what}"
        if left:
            self.reset(keeps_leftovers=True)
            assert self.run().returncode == 0 and outputs(self.folder) == self.after, what
            assert not os.listdir(self.folder / "temporary"), what
        self.reset()


@pytest.fixture(params=JOBS)
def job(request, trotter):
    script, flags = JOBS[request.param]
    return Job(trotter, f"{PEOPLE}\n{script}", flags)


@pytest.mark.parametrize("fault", STEPS)
def test_each_call(job, fault):
    for number in itertools.count(1, 1 if THOROUGH else STEPS[fault]):
        done = job.run(fault.format(number))
        if "fault: " not in done.stderr:
            break
        if fault == "kill {}":
            assert done.returncode == -signal.SIGKILL
        elif done.returncode:
            assert 0 < done.returncode < 126 and "error: " in done.stderr, (number, done.stderr)
        spoils_cleaning = fault[-1] == "+" or fault == "kill {}" or "fault: remove" in done.stderr
        job.check(done, fault.format(number), spoils_cleaning)
    print(number, "calls")
    assert number > 10


def test_short_and_interrupted_transfers(job):
    for number in 1, 2, 3:
        done = job.run(f"short {number}+")
        assert done.returncode == 0 and "fault: " in done.stderr, done.stderr
        job.check(done, "short transfers", False)


def test_random_kills(trotter):
    dice = random.Random(1)
    trotter.write("data.tsv", "".join(f"{dice.random()}\t{i}\n" for i in range(50_000)))
    script = """a = LOAD 'data.tsv'; STORE a INTO 'out.gz';
        STORE (ORDER a BY $0 PARALLEL 3) INTO 'old' USING PigStorage(',', '-overwrite true');"""
    job = Job(trotter, script, "-memory 500k -threads 3")
    start = time.monotonic()
    job.run()
    seconds = time.monotonic() - start
    job.reset()
    remaining = 1000 if THOROUGH else 20
    while remaining:
        number = dice.choice([signal.SIGKILL] * 3 + [signal.SIGINT, signal.SIGTERM])

        def kill(process, number=number):
            time.sleep(dice.uniform(0, seconds))
            process.send_signal(number)

        done = job.run(meanwhile=kill)
        assert done.returncode in (0, -number), done.stderr
        job.check(done, number.name, number == signal.SIGKILL)
        remaining -= done.returncode == -signal.SIGKILL
