"""The shell, through a real terminal."""

import os
import time

import pexpect
import pytest
from conftest import COMMAND, SANITIZED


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
    assert shell.type("dump r") == "(5)\n"


def test_an_error_leaves_the_session_and_the_alias(shell):
    assert "did you mean years" in shell.type("people = FOREACH people GENERATE yeras;").lower()
    assert "error" in shell.type("people = = 'never closed;")
    assert "missing" in shell.type("DUMP (LOAD 'missing');")
    assert "error" in shell.type("cat missing")
    assert shell.type("DUMP people;") == "(ann,3)\n(bö,5)\n"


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
    assert shell.type("DUMP doubled;") == "(6)\n(10)\n"


def test_tab_completes_keywords_aliases_fields_functions_and_paths(shell):
    assert shell.type("DUM\t (FOREA\t peo\t GENER\t UPP\t(nam\t));") == "(ANN)\n(BÖ)\n"
    assert shell.type("cat peo\t") == "ann\t3\nbö\t5\n"
    assert shell.type("DUMP (LIMIT (LOAD 'peo\t') 1);") == "(ann,3)\n"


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


def test_ctrl_c_cancels_only_the_job(shell):
    shell.type("endless = STREAM people THROUGH `bash -c 'touch started; yes'`;")
    shell.child.sendline("STORE (FILTER endless BY $0 == 'n') INTO 'out';")
    while not (shell.folder / "started").exists():
        assert shell.child.isalive()
        time.sleep(0.01)
    shell.child.sendintr()
    assert "cancelled" in shell.await_prompt("grunt> ")
    assert not list(shell.folder.glob("*out*"))
    assert shell.type("DUMP people;") == "(ann,3)\n(bö,5)\n"
