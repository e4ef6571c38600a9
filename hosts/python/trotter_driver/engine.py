"""Runs one script on the trotter command, and puts the driver's lines into its messages."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

EXIT_ALL_FAILED, EXIT_SOME_FAILED, EXIT_IO, EXIT_SCRIPT = 2, 3, 5, 6
NEEDS_GUARD = "the driver's main part must stand under if __name__ == '__main__':"


class PigError(IOError):
    """A script that cannot run, or a wrong call. A job that fails while it runs raises nothing."""

    def __init__(self, message: str, was_shown: bool = False) -> None:
        super().__init__(message)
        self.was_shown = was_shown

    def getMessage(self) -> str:
        return str(self)


class Text(NamedTuple):
    """Pig Latin and where it was written: from `line` on, or if not `is_there`, by that line."""

    text: str
    path: str
    line: int
    is_there: bool = False

    def places(self) -> list[str]:
        count = self.text.count("\n") + 1
        return [f"{self.path}:{self.line + self.is_there * step}" for step in range(count)]


class Driver:
    """The program that is running."""

    def __init__(self, path: str, text: str, scope: dict[str, Any]) -> None:
        self.path, self.text, self.scope = path, text, scope
        self.prelude: list[Text] = []  # what Pig.set and its like put before each script
        self.statuses: list[int] = []


driver: Driver | None = None


def running() -> Driver:
    """A worker reads the driver's file too, for its functions, and must not run it again."""
    if not driver:
        raise PigError(NEEDS_GUARD)
    return driver


def written(text: str) -> Text:
    """Text that the driver's current line has asked for."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(os.path.dirname(__file__)):
        frame = frame.f_back
    return Text(text, frame.f_code.co_filename, frame.f_lineno)


def quoted(value: object) -> str:
    """A string of Pig Latin, in which no parameter is found either."""
    return "'" + re.sub(r"['\\$\x00-\x1f]", lambda c: f"\\u{ord(c[0]):04X}", str(value)) + "'"


def call(
    parts: Sequence[Text], flags: Sequence[str] = (), output: IO[bytes] | None = None
) -> tuple[int, str]:
    """The exit status and the messages, which are also shown as they come."""
    running()
    places = [place for part in parts for place in part.places()]
    script = "\n".join(part.text for part in parts).encode("utf-8", "surrogateescape")
    command = [os.environ["TROTTER"], *shlex.split(os.environ["TROTTER_FLAGS"]), *flags]
    messages = []
    sys.stdout.flush()
    with tempfile.TemporaryFile() as file:  # which leaves standard input to LOAD
        file.write(script)
        file.seek(0)
        name = f"/dev/fd/{file.fileno()}"
        child = subprocess.Popen(
            [*command, name], stdout=output, stderr=subprocess.PIPE, pass_fds=[file.fileno()]
        )
    with child:
        assert child.stderr
        for raw in child.stderr:
            line = raw.decode("utf-8", "backslashreplace")
            if place := re.match(rf"{name}:(\d+):\d+", line):
                line = places[min(int(place[1]), len(places)) - 1] + line[place.end() :]
            print(line, end="", file=sys.stderr, flush=True)
            messages.append(line)
    return child.returncode, "".join(messages)


def check(status: int, messages: str, allowed: Sequence[int] = (0,)) -> None:
    if status not in allowed:
        message = messages.rstrip()
        raise PigError(message or f"the engine ended with status {status}", bool(message))
