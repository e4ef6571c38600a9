"""Runs a driver's file as the main module, and works out the exit code."""

from __future__ import annotations

import os
import sys

from trotter_host import dialects, pig_util

from . import engine

HOSTS = os.path.dirname(os.path.dirname(__file__))


def report(error: BaseException) -> None:
    """Python's usual report, less the calls of the host."""
    import traceback

    calls = traceback.extract_tb(error.__traceback__)
    own = [call for call in calls if not call.filename.startswith(HOSTS)]
    if isinstance(error, engine.PigError) and own:
        if not error.was_shown:
            print(f"{own[-1].filename}:{own[-1].lineno}: error: {error}", file=sys.stderr)
        lines = [f"{call.filename}:{call.lineno}: from: {call.line}\n" for call in reversed(own)]
    else:
        lines = ["Traceback (most recent call last):\n"] if own else []
        lines += traceback.format_list(own) + traceback.format_exception_only(type(error), error)
    sys.stderr.writelines(lines)


def run(arguments: list[str]) -> int | str:
    """Returns what to give sys.exit()."""
    path = arguments[0]
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            text = file.read()
    except OSError as error:
        print(f"error: cannot read '{path}': {error.strerror}", file=sys.stderr)
        return engine.EXIT_IO
    module = sys.modules["__main__"] = type(sys)("__main__")
    scope = vars(module)
    scope.update({name: getattr(pig_util, name) for name in pig_util.__all__})
    scope["__file__"] = whole_path = os.path.abspath(path)
    sys.modules["pig_util"] = pig_util
    sys.argv = arguments
    sys.path[1:1] = [os.path.dirname(whole_path), os.getcwd()]
    engine.driver = driver = engine.Driver(whole_path, text, scope)
    try:
        dialects.run_file(text, path, scope)
    except SystemExit as request:
        if request.code:
            return request.code
    except Exception as error:
        sys.stdout.flush()
        report(error)
        return engine.EXIT_SCRIPT
    if not any(driver.statuses):
        return 0
    every_run_failed = all(status == engine.EXIT_ALL_FAILED for status in driver.statuses)
    return engine.EXIT_ALL_FAILED if every_run_failed else engine.EXIT_SOME_FAILED
