"""The shell, through a real terminal."""

import os
import time

import pexpect
import pytest
from conftest import COMMAND, SANITIZED

PEOPLE = [["ann", "3"], ["bö", "5"]]


class Shell:
    def __init__(self, command, folder):
        self.folder = folder
        env = {**os.environ, "HOME": str(folder), "TERM": "xterm", "LC_ALL": "C.UTF-8"}
        self.child = pexpect.spawn(
            str(command), cwd=folder, env=env, encoding="utf-8", timeout=120, dimensions=(24, 500)
        )
        self.await_prompt("grunt> ")

    def await_prompt(self, prompt):
        self.child.expect_exact(prompt)
        shown = self.child.before
        # libedit prints its prompt before it takes the terminal's echo off.
        assert self.child.waitnoecho(timeout=120)
        return shown.replace("\r", "")

    def type(self, line, prompt="grunt> "):
        """Returns what was printed below the line."""
        self.child.sendline(line)
        self.child.expect_exact("\n")
        return self.await_prompt(prompt)

    def dump(self, line):
        """The cells of each row of the table that the line prints."""
        _, _, *rows = self.type(line).strip("\n").split("\n")
        return [[cell.strip() for cell in row.split("|")] for row in rows]

    def status(self):
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus


@pytest.fixture(params=[COMMAND, SANITIZED], ids=["plain", "sanitized"])
def shell(request, tmp_path):
    (tmp_path / "people.tsv").write_text("ann\t3\nbö\t5\n")
    shell = Shell(request.param, tmp_path)
    assert shell.type("people = LOAD 'people.tsv' AS (name:chararray, years:int);") == ""
    yield shell
    if shell.child.isalive():
        shell.child.sendeof()
        assert shell.status() == 0


def test_a_statement_may_take_several_lines(shell):
    shell.type("r = FOREACH (GROUP people ALL) {", ">> ")
    shell.type("  f = FILTER people BY name == 'bö'; /* }", ">> ")
    shell.type("  */ GENERATE SUM(f.years);", ">> ")
    assert shell.type("}") == ""
    assert shell.dump("dump r") == [["5"]]


def test_an_error_leaves_the_session_and_the_alias(shell):
    assert "did you mean years" in shell.type("people = FOREACH people GENERATE yeras;").lower()
    assert "error" in shell.type("people = = 'never closed;")
    assert "missing" in shell.type("DUMP (LOAD 'missing');")
    assert "error" in shell.type("cat missing")
    assert shell.dump("DUMP people;") == PEOPLE


def test_a_store_runs_at_once_and_gives_its_notes(shell):
    shown = shell.type("STORE (FOREACH people GENERATE (int)name, years) INTO 'out';")
    assert "note: text that is not an int" in shown
    assert next((shell.folder / "out").glob("part*")).read_text() == "\t3\n\t5\n"
    assert "already exists" in shell.type("STORE people INTO 'out';")
    assert shell.type("DESCRIBE people") == "people: {name: chararray,years: int}\n"


def test_code_parameters_and_macros_last(shell):
    shell.type("def twice(n: int) -> int:", ">> ")
    shell.type("\treturn 2 * n", ">> ")
    assert shell.type("") == ""
    assert shell.type("%declare field years") == ""
    shell.type("DEFINE m(r) RETURNS o { $o = FOREACH $r GENERATE twice($field); };")
    shell.type("doubled = m(people);")
    assert shell.dump("DUMP doubled;") == [["6"], ["10"]]


def test_tab_completes_keywords_aliases_fields_functions_and_paths(shell):
    assert shell.dump("DUM\t (FOREA\t peo\t GENER\t UPP\t(nam\t));") == [["ANN"], ["BÖ"]]
    assert shell.type("cat peo\t") == "ann\t3\nbö\t5\n"
    assert shell.dump("DUMP (LIMIT (LOAD 'peo\t') 1);") == PEOPLE[:1]


def test_history_is_private_and_outlasts_the_shell(shell):
    shell.child.sendline("quit")
    assert shell.status() == 0
    assert (shell.folder / ".trotter_history").stat().st_mode & 0o077 == 0
    later = Shell(COMMAND, shell.folder)
    later.type("\x10\x10")  # Ctrl-P, as the up arrow
    assert later.type("aliases") == "aliases: [people]\n"
    later.child.close()


def test_the_terminal_is_left_as_it_was_found(shell):
    shell.child.sendeof()
    shell.child.expect(pexpect.EOF)
    assert shell.child.getecho()
    assert shell.status() == 0


def test_ctrl_c_drops_what_was_typed(shell):
    for _ in range(2):
        shell.type("r = FOREACH people", ">> ")
        time.sleep(0.2)
        shell.child.sendintr()
        shell.await_prompt("grunt> ")
    assert shell.type("aliases") == "aliases: [people]\n"


def cancel(shell, relation, statement="STORE ({}) INTO 'out';"):
    """Interrupts a statement on the relation, once that has made the file `started`."""
    shell.child.sendline(statement.format(relation))
    while not (shell.folder / "started").exists():
        assert shell.child.isalive()
        time.sleep(0.01)
    shell.child.sendintr()
    assert "the job was cancelled" in shell.await_prompt("grunt> ")
    assert not list(shell.folder.glob("*out*"))
    assert shell.dump("DUMP people;") == PEOPLE


@pytest.mark.parametrize("command", ["yes", "sleep 1000", "exec >&-; sleep 1000"])
def test_ctrl_c_cancels_only_the_job(shell, command):
    shell.type(f"endless = STREAM people THROUGH `bash -c 'touch started; {command}'`;")
    cancel(shell, "FILTER endless BY $0 == 'n'")


def define_pause(shell):
    shell.type("def pause(n: int) -> int:", ">> ")
    shell.type("\topen('started', 'w').close(); __import__('time').sleep(n); return n", ">> ")
    shell.type("")


def test_ctrl_c_cancels_a_function_which_then_works_again(shell):
    define_pause(shell)
    cancel(shell, "FOREACH people GENERATE pause(1000)")
    assert shell.dump("DUMP (FOREACH people GENERATE pause(0));") == [["0"], ["0"]]


def test_a_cancelled_loop_spoils_no_alias(shell):
    shell.type("r = STREAM people THROUGH `sh -c 'cat; mkdir started && sleep 1000; true'`;")
    shell.type("c = FOREACH (GROUP r ALL) GENERATE COUNT(r) AS n;")
    cancel(shell, "r", "WHILE (c.n > 2) {{ DUMP {}; }}")
    assert shell.dump("DUMP r;") == PEOPLE


def test_ctrl_c_cancels_a_vast_product_of_few_rows(shell):
    (shell.folder / "n").write_text("1\n" * 2000)
    define_pause(shell)
    shell.type("a = LOAD 'n' AS (a:int); b = LOAD 'n' AS (b:int); c = LOAD 'n' AS (c:int);")
    shell.type("d = FOREACH (LOAD 'n') GENERATE pause(0) AS d;")
    cancel(shell, "FILTER (CROSS d, a, b, c) BY a + b + c + d == 0")
