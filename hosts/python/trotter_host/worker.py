"""Answers the engine's requests, one at a time, until its input ends."""

from __future__ import annotations

import faulthandler
import gc
import os
import sys
from itertools import repeat, starmap

from .columns import Reader, Writer, snapshot
from .pig_util import FieldSchema, Schema
from .unit import Function, Unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

NO_ROW = 0xFFFFFFFF
HOST_FOLDER = os.path.dirname(__file__)


class States(dict[int, "Any"]):
    """The objects of one aggregate, by number; each is made when it is first needed."""

    def __init__(self, kind: type) -> None:
        self.kind = kind

    def __missing__(self, number: int) -> Any:
        return self.setdefault(number, self.kind())


class Worker:
    def __init__(self) -> None:
        self.units: dict[int, Unit] = {}
        self.states: dict[Function, States] = {}
        self.row = NO_ROW  # that failed

    def answer(self, request: Reader) -> Writer:
        kind, number, name = chr(request.number()), request.number(), request.text()
        reply = Writer()
        reply.number(0)
        self.row = NO_ROW
        try:
            if kind == "L":
                self.load(number, request, reply)
            else:
                self.use(kind, self.units[number], name, request, reply)
        except BaseException as error:
            reply.clear()
            line, message, hint = explain(error, self.units[number].path)
            reply.number(1, line, self.row)
            reply.text(message)
            reply.text(hint)
        return reply

    def load(self, number: int, request: Reader, reply: Writer) -> None:
        unit = self.units[number] = Unit(number, request.text())
        unit.load(request.text(), request.text(), request.text())
        for name, function in unit.functions.items():
            function.describe(name, reply)

    def use(self, kind: str, unit: Unit, name: str, request: Reader, reply: Writer) -> None:
        function = unit.functions[name]
        if kind in "CU":
            request.converters = unit.converters
        if kind == "C":
            self.call(function, request, reply)
        elif kind == "H":
            schema = Schema(
                FieldSchema(request.text(), request.text()) for _ in range(request.number())
            )
            result = unit.schema_function(function)(schema)
            reply.text("" if result is None else str(result))
        else:
            self.aggregate(kind, function, request, reply)

    def each(self, calls: Iterable[Any], count: int) -> list[Any]:
        """What was gathered before an exception tells which row raised it."""
        results: list[Any] = []
        try:
            results.extend(calls)
        finally:
            self.row = len(results) if len(results) < count else NO_ROW
        if len(results) < count:
            raise StopIteration
        return results

    def each_value(self, target: Callable[[Any], Any], values: Sequence[Any]) -> list[Any]:
        """Since Python 3.11, a call from Python costs less than one from map."""
        rest = iter(values)
        try:
            return [target(value) for value in rest]
        except BaseException:
            self.row = len(values) - len(list(rest)) - 1
            raise

    def call(self, function: Function, request: Reader, reply: Writer) -> None:
        expected = chr(request.number())
        count, columns = request.arguments(function.parameters)
        target = function.target
        may_change = expected in "BMx"
        if len(columns) == 1 and not may_change:
            results = self.each_value(target, columns[0])
        else:
            calls = map(target, *columns) if columns else starmap(target, repeat((), count))
            results = self.each(map(snapshot, calls) if may_change else calls, count)
        reply.results(expected, results)

    def aggregate(self, kind: str, function: Function, request: Reader, reply: Writer) -> None:
        target, numbers = function.target, request.column()
        states = self.states.setdefault(function, States(target))
        if kind == "U":
            count, columns = request.arguments(function.parameters)
            self.each(map(target.add, map(states.__getitem__, numbers), *columns), count)
        elif kind == "F":
            results = map(snapshot, map(target.result, map(states.pop, numbers)))
            reply.column(self.each(results, len(numbers)))
        else:
            from . import saving

            if kind == "S":
                reply.column(list(map(saving.save, map(states.pop, numbers))))
                return
            for number, other in zip(numbers, map(saving.restore, request.column())):
                if states.setdefault(number, other) is not other:
                    states[number].merge(other)


def explain(error: BaseException, path: str) -> tuple[int, str, str]:
    """The deepest line in the user's file, the exception, and the calls that led to it."""
    line, calls, step = 0, [], error.__traceback__
    while step:
        code = step.tb_frame.f_code
        if not code.co_filename.startswith((HOST_FOLDER, "<frozen")):
            calls.append(f"\n    {code.co_filename}:{step.tb_lineno} in {code.co_name}")
        line = step.tb_lineno if code.co_filename == path else line
        step = step.tb_next
    detail = str(error)
    if isinstance(error, SyntaxError) and error.filename == path:
        line, detail = error.lineno or 0, error.msg
    message = type(error).__name__ + (f": {detail}" if detail else "")
    hint = "Python's calls, the latest last:" + "".join(calls[-8:]) if len(calls) > 1 else ""
    return line, message, hint


def serve() -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable()

    def leave_pipes() -> None:
        """The engine learns of a crash when the pipe closes, so no forked child may hold it."""
        os.dup2(0, replies.fileno())

    os.register_at_fork(after_in_child=leave_pipes)
    gc.freeze()
    gc.set_threshold(100_000)  # A batch makes many tuples, and they are in no cycles.
    worker = Worker()
    while head := requests.read(8):
        request = Reader(requests.read(int.from_bytes(head[4:], "little")))
        body = b"".join(worker.answer(request))
        sys.stderr.flush()
        replies.write(b"TROT" + len(body).to_bytes(4, "little") + body)
        replies.flush()
