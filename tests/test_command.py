"""The command line: flags, exit codes, standard input, -check and signals."""

import os
import signal
import subprocess
import time

import pytest

LOAD = "a = LOAD 'in' AS (x:int);\n"
FAILING = "bad = FOREACH a GENERATE x + 2147483647;\n"


@pytest.fixture
def command(trotter):
    """Runs the command with exactly these arguments, in a folder that is also its home."""
    trotter.write("in", "1\n2\n")

    def run(*arguments, program=trotter.command, text=""):
        return subprocess.run(
            [program, *arguments],
            cwd=trotter.folder,
            env={**os.environ, "HOME": str(trotter.folder)},
            input=text,
            capture_output=True,
            text=True,
            timeout=60,
        )

    return run


@pytest.mark.parametrize(
    "flags",
    [
        "-x local",
        "-x TEZ_LOCAL",
        "--exectype=tez_local",
        "-4 log4j.conf -l pig.log -d WARN -v -useHCatalog",
        "-Dmapreduce.job.queuename=night -file",
    ],
)
def test_flags_of_pig_are_accepted(trotter, command, flags):
    trotter.write("s.pig", LOAD + "DUMP a;")
    assert command(*flags.split(), "s.pig", "argument").stdout == "(1)\n(2)\n"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("-x tez s.pig", 7, "-x tez is not supported"),
        ("-x spark -report r.html s.pig", 7, "only runs on this machine"),
        ("-x nowhere s.pig", 7, "no mode named nowhere"),
        ("-parm a=1 s.pig", 7, "Did you mean -param?"),
        ("s.pig -p", 7, "must be followed by NAME=VALUE"),
        ("-check", 4, "need a script"),
        ("absent.pig", 5, "absent.pig"),
        ("-P absent.properties s.pig", 5, "absent.properties"),
        ("-p novalue s.pig", 5, "name=value"),
        ("-Ddefault_parallel=lots s.pig", 7, "default_parallel"),
    ],
)
def test_wrong_command_lines(trotter, command, arguments, code, message):
    trotter.write("s.pig", "")
    done = command(*arguments.split())
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("STORE a INTO 'out';", 0),
        (FAILING + "STORE bad INTO 'out';", 2),
        ("b = LOAD 'absent'; STORE b INTO 'out';", 2),
        (FAILING + "STORE bad INTO 'out'; STORE a INTO 'other';", 3),
        ("STORE a INTO '$target';", 5),
        ("rm absent", 5),
        ("sh false", 5),
        ("fs -test -d in", 5),
        ("STORE a INTO 'in';", 6),
        ("STORE a ONTO 'out';", 6),
        (FAILING + "DUMP bad;", 6),
        ("EXPLAIN -json a;", 6),
    ],
)
def test_exit_codes(command, script, code):
    assert command(text=LOAD + script).returncode == code


def test_script_from_standard_input(command):
    assert command("-p", "n=1", text=LOAD + "b = LIMIT a $n; \\d b").stdout == "(1)\n"
    assert "stdin:2:6: error" in command("-", text=LOAD + "DUMP b;").stderr


def test_execute_joins_words_and_keeps_dollars(command):
    done = command("-e", LOAD, "b = FOREACH a GENERATE", "-x,", "'$kept';", "DUMP", "b")
    assert done.stdout == "(-1,$kept)\n(-2,$kept)\n"


def test_runs_through_a_link_named_pig(trotter, command):
    link = trotter.folder / "pig"
    link.symlink_to(trotter.command)
    assert command("-x", "local", "-e", "cat", "in", program=link).stdout == "1\n2\n"


def test_help_and_version(command):
    text = command("--help").stdout
    assert all(part in text for part in ("-param_file FILE", "-check SCRIPT...", "exit codes"))
    assert command("-version").stdout.startswith("Trotter ")


def test_properties_and_their_order(trotter, command):
    trotter.write("p", "! note\na : file\nb=file\nc=file\nlong\\ key = one \\\n   two\\u0021\n")
    done = command("-Db=flag", "-Dc=flag", "-P", "p", text="SET c script; SET")
    assert done.stdout == "a=file\nb=flag\nc=script\nlong key=one two!\n"


def test_startup_file_comes_first(trotter, command):
    trotter.write(".pigbootup", "%default n 1\nSET site lisbon\n" + LOAD)
    assert command(text="b = LIMIT a $n; SET site; DUMP b").stdout == "site=lisbon\n(1)\n"


def test_dry_run_writes_a_script_that_runs(trotter, command):
    macro = "DEFINE m(r) RETURNS o { t = LIMIT $r $n; $o = FOREACH t GENERATE x * 5; };\n"
    trotter.write("s.pig", macro + LOAD + "b = m(a);\nDUMP b\n")
    assert command("-r", "-p", "n=1", "s.pig").stdout == ""
    assert "macro_m_t_0 = LIMIT a 1;" in (trotter.folder / "s.pig.expanded").read_text()
    assert command("s.pig.expanded").stdout == "(5)\n"


def test_check_lists_everything_for_each_script(trotter, command):
    trotter.write("good.pig", "rmf in\nb = LOAD 'elsewhere' AS (x:int);\nSTORE b INTO 'out';")
    trotter.write(
        "bad.pig",
        """REGISTER lib/*.jar;
        a = LOAD '$input' USING com.acme.Loader() AS (x:int);
        b = FOREACH a GENERATE First(x), Second(ABS(x)), First(x);
        c = MAPREDUCE 'job.jar' STORE b INTO 'x' LOAD 'y';
        d = LIMIT c $n;
        e = LOAD '$input' AS (x:int);
        f = FOREACH e GENERATE height;
        DUMP f;
        STORE d INTO '$output' USING Keeper();
        """,
    )
    done = command("-check", "bad.pig", "absent.pig", "good.pig")
    errors = [line for line in done.stderr.splitlines() if ": error: " in line]
    wanted = [
        "input",
        " n ",
        "output",
        "Loader",
        "First",
        "Second",
        "MAPREDUCE",
        "height",
        "Keeper",
    ]
    assert len(errors) == len(wanted), done.stderr
    assert all(word in line for word, line in zip(wanted, errors, strict=True)), done.stderr
    assert "bad.pig will not run: 9 problems" in done.stderr
    assert "absent.pig" in done.stderr
    assert "good.pig syntax OK" in done.stderr
    assert done.returncode != 0
    assert command("-c", "good.pig").returncode == 0
    assert (trotter.folder / "in").exists()


def test_unknown_function_names_the_jar(command):
    assert command(text="REGISTER 'absent.jar';" + LOAD + "DUMP a;").returncode == 0
    script = "REGISTER udfs.jar\n" + LOAD + "b = FOREACH a GENERATE my.F(x); DUMP b;"
    assert "The jar 'udfs.jar' does not exist." in command(text=script).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_leaves_no_draft(trotter, number):
    trotter.write("s.pig", "a = LOAD '/dev/stdin'; STORE a INTO 'results/out';")
    results = trotter.folder / "results"
    with subprocess.Popen(
        [trotter.command, "s.pig"],
        cwd=trotter.folder,
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not list(results.glob(".out*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait(timeout=60) == -number
    assert list(results.iterdir()) == []
