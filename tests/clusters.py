"""Real clusters for tests, on loopback: Spark's standalone master with two workers, and Hadoop's
mini-cluster with HDFS and YARN. `scripts/install-servers clusters` installs them."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from servers import INSTALLED, TESTS, free_ports, running, start_hdfs, wait_for

QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
JAVA_HOME = str(Path(shutil.which("java")).resolve().parent.parent)
# Tiny inputs then take several map tasks and reducers, and no join is broadcast.
SMALL_TASKS = [
    "-Dpig.maxCombinedSplitSize=100",
    "-Dpig.exec.reducers.bytes.per.reducer=40",
    "-Dpig.exec.reducers.max=3",
    "-Dtrotter.cluster.broadcast_bytes=0",
]
LAUNCHER = TESTS / "cluster/launcher"
CASES = TESTS / "conformance/cases"


def run_cases(engine, places, env):
    command = [TESTS / "conformance/run", " ".join(map(str, engine)), *places, "--timeout", "900"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | env)
    assert done.returncode == 0, done.stdout + done.stderr


def sample_of_cases():
    """The longest of each area; with THOROUGH set, all."""
    if "THOROUGH" in os.environ:
        return [CASES]
    return [max(sorted(area.glob("*.case")), key=os.path.getsize) for area in CASES.iterdir()]


@contextmanager
def one_launcher(folder, home, program):
    """Gives the variables of a home whose program passes all jobs to one launcher."""
    for name in ["bin", "shipped"]:
        (folder / name).mkdir()
    shutil.copy(LAUNCHER, folder / "bin" / program)
    (folder / "jars").symlink_to(Path(home, "jars"))
    (folder / "real").write_text(f'#!/bin/sh\nSPARK_HOME={home} exec {home}/bin/{program} "$@"\n')
    (folder / "real").chmod(0o755)
    with ExitStack() as stack:
        for name in ["requests", "replies"]:
            os.mkfifo(folder / name)
            stack.callback(os.close, os.open(folder / name, os.O_RDWR))
        yield {"RELAY": str(folder), "SPARK_HOME": str(folder), "HADOOP_HOME": str(folder)}


def children_of(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    found = []
    for task in tasks:
        with suppress(OSError):
            found += map(int, task.read_text().split())
    return found


class Spark:
    def __init__(self, home, url, folder, workers):
        self.workers, self.folder = workers, folder
        self.env = {"SPARK_HOME": str(home), "SPARK_MASTER": url, "SPARK_LOCAL_IP": "127.0.0.1"}
        self.env["SPARK_CONF_DIR"] = str(folder)

    def executors(self):
        return [pid for worker in self.workers for pid in children_of(worker.pid)]

    def tasks(self):
        """The processes of Trotter, by the executor that has started them."""
        return {pid: children_of(pid) for pid in self.executors() if children_of(pid)}


@contextmanager
def start_spark(folder, jvm=QUICK_JVM):
    (home,) = INSTALLED.glob("spark/lib/*/site-packages/pyspark")
    port, *pages = free_ports(4)
    url = f"spark://127.0.0.1:{port}"
    (folder / "spark-defaults.conf").write_text(
        f"""spark.ui.enabled false
        spark.driver.host 127.0.0.1
        spark.driver.memory 600m
        spark.executor.memory 1g
        spark.network.timeout 600s
        spark.local.dir {folder}
        spark.driver.extraJavaOptions {jvm}
        spark.executor.extraJavaOptions {jvm}
        """
    )
    env = {**os.environ, "SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"}
    env |= {"SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_DIRS": str(folder)}
    java = ["java", *QUICK_JVM.split(), "-Xmx256m", "-cp", f"{home}/jars/*"]
    java += ["-Dspark.master.rest.enabled=false", "-Dspark.worker.timeout=600"]

    def start(stack, name, kind, *arguments):
        (folder / name).mkdir()
        command = [*java, f"org.apache.spark.deploy.{kind}", "--host", "127.0.0.1"]
        command += ["--webui-port", str(pages.pop()), *arguments]
        process = stack.enter_context(
            running(command, folder / name, env=env, start_new_session=True)
        )
        stack.callback(os.killpg, process.pid, signal.SIGKILL)  # with its executors
        return process

    with ExitStack() as stack:
        master = start(stack, "master", "master.Master", "--port", str(port))
        workers = [
            start(stack, name, "worker.Worker", "-c", "1", "-m", "1g", "-d", folder / name, url)
            for name in ["first", "second"]
        ]
        log = folder / "master/log"
        wait_for(lambda: master.poll() or log.read_text().count("Registering worker") >= 2, 600)
        assert master.poll() is None, log.read_text()
        yield Spark(home, url, folder, workers)


@contextmanager
def start_hadoop(folder):
    """Gives HDFS, whose `env` also has a `hadoop` command for the mini-cluster's jars."""
    jars = f"{INSTALLED.resolve()}/yarn/*"
    jvm = f"{QUICK_JVM} -Xmx256m -Djava.net.preferIPv4Stack=true"
    properties = {
        "yarn": "true",
        "yarn.nodemanager.bind-host": "127.0.0.1",
        "yarn.resourcemanager.bind-host": "127.0.0.1",
        "yarn.nodemanager.disk-health-checker.enable": "false",
        "yarn.scheduler.capacity.maximum-am-resource-percent": "1",
        "yarn.app.mapreduce.am.command-opts": jvm,
        "yarn.app.mapreduce.am.resource.mb": "1024",
        "yarn.app.mapreduce.am.env": f"JAVA_HOME={JAVA_HOME}",
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": "200",
        "mapreduce.jobhistory.bind-host": "127.0.0.1",
        "mapreduce.application.classpath": jars,
        "mapreduce.admin.user.env": f"JAVA_HOME={JAVA_HOME}",
        "mapreduce.map.java.opts": jvm,
        "mapreduce.reduce.java.opts": jvm,
        "mapreduce.map.memory.mb": "1000",
        "mapreduce.reduce.memory.mb": "1000",
        "mapreduce.task.io.sort.mb": "32",
        "dfs.permissions.enabled": "false",
    }
    with start_hdfs(
        folder, *(f"{key}={value}" for key, value in properties.items()), jars="yarn"
    ) as hdfs:
        command = folder / "bin/hadoop"
        command.parent.mkdir()
        command.write_text(
            f"""#!/bin/sh
            path="$HADOOP_CONF_DIR:{jars}"
            [ "$1" = classpath ] && exec echo "$path"
            shift
            exec java {jvm} -cp "$path" org.apache.hadoop.util.RunJar "$@"
            """
        )
        command.chmod(0o755)
        hdfs.env["HADOOP_HOME"] = str(folder)
        yield hdfs
