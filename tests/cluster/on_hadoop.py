"""Hadoop's mini-cluster, with HDFS and YARN. A job on YARN is slow to start, so the many small
scripts go through MapReduce's own local runner, which has the same shuffle."""

import pytest
from clusters import SMALL_TASKS, one_launcher, run_cases, sample_of_cases, start_hadoop
from conftest import COMMAND
from real import QUERIES, check_interrupt, check_query


@pytest.fixture(scope="module")
def hadoop(tmp_path_factory):
    with start_hadoop(tmp_path_factory.mktemp("hadoop")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def local_runner(hadoop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("relay")
    properties = {
        "hadoop.tmp.dir": folder,
        "mapreduce.jobtracker.staging.root.dir": folder,
        "mapreduce.task.io.sort.mb": 4,
        "mapreduce.client.completion.pollinterval": 20,
    }
    lines = (
        f"<property><name>{k}</name><value>{v}</value></property>" for k, v in properties.items()
    )
    (folder / "mapred-site.xml").write_text(f"<configuration>{''.join(lines)}</configuration>")
    with one_launcher(folder, hadoop.env["HADOOP_HOME"], "hadoop") as env:
        yield env | {"HADOOP_CONF_DIR": str(folder)}


def test_cases(local_runner):
    run_cases([COMMAND, "-x mapreduce", *SMALL_TASKS], sample_of_cases(), local_runner)


@pytest.mark.parametrize("name", QUERIES)
def test_queries(trotter, local_runner, name):
    check_query(trotter, name, ["-x", "mapreduce"], local_runner)


def test_on_yarn_with_files_on_hdfs(trotter, hadoop):
    hadoop.write("user/alice/in", "".join(f"{i}\t{i % 10}\n" for i in range(10000)).encode())
    script = """a = LOAD 'in' AS (n:long, k:int);
        STORE (FOREACH (GROUP a BY k PARALLEL 2) GENERATE group, SUM(a.n)) INTO 'out';"""
    trotter.lines(script, "-x", "mapreduce", "-Dpig.maxCombinedSplitSize=40000", env=hadoop.env)
    parts = ["out/part-r-00000", "out/part-r-00001"]
    assert hadoop.files("user/alice") == ["in", "out/_SUCCESS", *parts]
    stored = b"".join(hadoop.read(f"user/alice/{part}") for part in parts).decode()
    assert stored == "".join(f"{k}\t{sum(range(k, 10000, 10))}\n" for k in range(10))
    assert not hadoop.unfinished("tmp")


def test_interrupt(trotter, hadoop):
    check_interrupt(trotter, ["-x", "mapreduce"], hadoop.env)
