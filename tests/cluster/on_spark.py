"""A standalone master with two workers, and a folder that they share."""

import os
import signal

import pytest
from clusters import SMALL_TASKS, one_launcher, run_cases, sample_of_cases, start_spark
from conftest import COMMAND
from real import QUERIES, check_interrupt, check_query, start
from servers import wait_for


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with start_spark(tmp_path_factory.mktemp("spark")) as cluster:
        yield cluster


@pytest.fixture(scope="class")
def shared(spark, tmp_path_factory):
    """The environment for scripts that all run in one application."""
    folder = tmp_path_factory.mktemp("relay")
    with one_launcher(folder, spark.env["SPARK_HOME"], "spark-submit") as env:
        yield spark.env | env


class TestInOneApplication:
    def test_cases(self, shared):
        run_cases([COMMAND, "-x spark", *SMALL_TASKS], sample_of_cases(), shared)

    @pytest.mark.parametrize("name", QUERIES)
    def test_queries(self, trotter, shared, name):
        check_query(trotter, name, ["-x", "spark"], shared)

    def test_an_executor_is_killed(self, trotter, spark, shared):
        """While the reducers run, so its share of the shuffle is lost too."""
        trotter.write("in", "".join(f"{i}\t{i % 100}\n" for i in range(100000)))
        trotter.write("wait.sh", "touch started; until [ -e go ]; do sleep 0.1; done; cat")
        script = """a = LOAD 'in' AS (n:long, k:int);
            g = FOREACH (GROUP a BY k PARALLEL 4) GENERATE group, SUM(a.n);
            b = STREAM g THROUGH `sh wait.sh`;
            STORE b INTO 'out';"""
        flags = ["-x", "spark", "-Dpig.maxCombinedSplitSize=100000"]
        with start(trotter, script, flags, shared) as driver:
            wait_for(
                lambda: driver.poll() is not None or (trotter.folder / "started").exists(), 600
            )
            os.kill(next(iter(spark.tasks())), signal.SIGKILL)
            trotter.write("go", "")
            assert driver.wait() == 0, driver.stderr.read()
        assert trotter.stored("out") == [f"{k}\t{sum(range(k, 100000, 100))}" for k in range(100)]


def test_interrupt(trotter, spark):
    check_interrupt(trotter, ["-x", "spark"], spark.env)


def test_spark_local_needs_no_master(trotter, spark):
    trotter.write("in", "b\na\nb\n")
    env = spark.env | {"SPARK_MASTER": "unused"}
    assert trotter.lines(
        "DUMP (DISTINCT (LOAD 'in') PARALLEL 2);", "-x", "spark_local", env=env
    ) == ["(a)", "(b)"]
