"""What must hold on both kinds of real cluster."""

import os
import re
import runpy
import signal
import subprocess
import sys

from conftest import COMMAND, ROOT
from servers import wait_for

sys.path.append(str(ROOT / "bench"))
BENCH = runpy.run_path(str(ROOT / "bench/run"))
QUERIES = [path.stem for path in sorted(ROOT.glob("bench/queries/*.pig"))]
if "THOROUGH" not in os.environ:
    QUERIES = ["join_group", "order_many", "three_reports", "word_count"]


def check_query(trotter, name, flags, env):
    """The results are those of one machine, by the benchmark's own digests."""
    data = BENCH["prepare_data"](BENCH["CACHE"], 0.01, 1)
    script = (ROOT / f"bench/queries/{name}.pig").read_text()
    flags = [*flags, "-Dpig.maxCombinedSplitSize=1000000", "-Dtrotter.cluster.verbose=1"]
    flags += ["-Dpig.exec.reducers.bytes.per.reducer=1000000", "-Dpig.exec.reducers.max=3"]
    flags += ["-Dtrotter.cluster.broadcast_bytes=100000"]
    done = trotter.run(script, *flags, "-p", f"data={data}", "-p", "out=many", env=env)
    assert done.returncode == 0, done.stderr
    assert max(map(int, re.findall(r"(\d+) map tasks", done.stderr))) > 1
    trotter.lines(script, "-p", f"data={data}", "-p", "out=one")
    order = "".join(re.findall(r"^-- sorted by: (.*)", script, re.MULTILINE))
    many, one = (
        {out.name: BENCH["digest"](out, order) for out in (trotter.folder / side).iterdir()}
        for side in ["many", "one"]
    )
    assert many.keys() == one.keys()
    BENCH["compare"](many, one, "one machine")


def start(trotter, script, flags, env):
    return subprocess.Popen(
        [COMMAND, *flags, trotter.write("script.pig", script)],
        cwd=trotter.folder,
        env=os.environ | env,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as on a terminal
    )


def check_interrupt(trotter, flags, env):
    """Ctrl-C ends a task that would go on for ever, and leaves nothing."""
    folder = trotter.folder
    trotter.write("in", "a\n")
    trotter.write("wait.sh", f"echo $$ >{folder}/pid; exec sleep 900")
    script = f"""a = LOAD 'file:{folder}/in';
        b = STREAM a THROUGH `sh {folder}/wait.sh`;
        STORE b INTO 'file:{folder}/out';"""
    pid = folder / "pid"
    with start(trotter, script, flags, env) as driver:
        wait_for(lambda: driver.poll() is not None or (pid.exists() and pid.read_text()), 600)
        driver.send_signal(signal.SIGINT)
        assert driver.wait() == -signal.SIGINT, driver.stderr.read()
    wait_for(lambda: not is_running(int(pid.read_text())), 300)
    wait_for(lambda: sorted(os.listdir(folder)) == ["in", "pid", "script.pig", "wait.sh"], 300)


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
