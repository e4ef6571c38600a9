"""The Pig class of drivers, and scripts with their parameters bound."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from typing import Any

from . import engine
from .engine import PigError, Text, quoted, written
from .stats import JavaList, PigStats


def add_to_prelude(statement: str) -> None:
    engine.running().prelude.append(written(statement))


def in_source(text: Text) -> Text:
    """Finds text that stands in the driver's file as it is, so that errors have their own line."""
    driver = engine.running()
    # In the source, a backslash of the text may be written as two.
    pattern = re.escape(text.text).replace("\\\\", "\\\\{1,2}")
    starts = [found.start() for found in re.finditer(pattern, driver.text)] if text.text else []
    lines = [driver.text.count("\n", 0, start) + 1 for start in starts]
    if not lines or os.path.abspath(text.path) != driver.path:
        return text
    return text._replace(line=min(lines, key=lambda line: abs(line - text.line)), is_there=True)


class Pig:
    """A script whose parameters have no values yet."""

    def __init__(self, name: str | None, script: Text) -> None:
        self.name, self.script = name, script

    @staticmethod
    def compile(first: str, second: str | None = None) -> Pig:
        name, text = (None, first) if second is None else (first, second)
        return Pig(name, in_source(written(text)))

    @staticmethod
    def compileFromFile(first: str, second: str | None = None) -> Pig:
        name, path = (None, first) if second is None else (first, second)
        with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
            return Pig(name, Text(file.read(), path, 1, True))

    @staticmethod
    def fs(command: str) -> int:
        """Each word is quoted, so that none ends the command or names a parameter."""
        words: list[str] = []
        for word in ("-" + command.strip().removeprefix("-")).split():
            quote = '"' if "'" in word else "'"
            if quote in word:
                raise PigError(f"a path for fs cannot hold both kinds of quote: {word}")
            words.append(quote + word.replace("$", "\\$") + quote if words else word)
        if not re.fullmatch(r"-\w+", words[0]):
            raise PigError(f"fs has no command {words[0]}")
        return int(engine.call([written(f"fs {' '.join(words)}")])[0] != 0)

    @staticmethod
    def set(key: str, value: object) -> None:
        add_to_prelude(f"SET {quoted(key)} {quoted(value)};")

    @staticmethod
    def define(alias: str, definition: str) -> None:
        add_to_prelude(f"DEFINE {alias} {definition};")

    @staticmethod
    def registerJar(path: str) -> None:
        add_to_prelude(f"REGISTER {quoted(path)};")

    @staticmethod
    def registerUDF(path: str, namespace: str | None = None) -> None:
        language = {".rb": "jruby", ".js": "javascript"}.get(os.path.splitext(path)[1], "jython")
        ending = f" AS {namespace}" if namespace else ""
        add_to_prelude(f"REGISTER {quoted(path)} USING {language}{ending};")

    def getName(self) -> str | None:
        return self.name

    def bind(
        self, values: Mapping[str, Any] | Iterable[Mapping[str, Any]] | None = None
    ) -> BoundScript:
        if values is None:
            caller = sys._getframe(1)
            known = {**caller.f_globals, **caller.f_locals}
            names = re.findall(r"\$\{?(_*[A-Za-z]\w*)", self.script.text, re.ASCII)
            values = {name: known[name] for name in names if name in known}
        return BoundScript(self, [values] if isinstance(values, Mapping) else values)


def assignments(flag: str, values: Mapping[str, Any]) -> list[str]:
    """None is no value, which leaves room for a %default."""
    pairs = (f"{name}={value}" for name, value in values.items() if value is not None)
    return [word for pair in pairs for word in (flag, pair)]


def own_functions(text: str) -> list[Text]:
    """Registers the driver's file, if a script with this text may call a function of it."""
    driver = engine.running()
    words = {*re.findall(r"\w+", text)}
    reads_files = re.search(r"(?im)(^|;)\s*(import|run|exec)\s", text)
    is_guarded = re.search(r"__name__\s*==\s*['\"]__main__", driver.text)
    for name, value in driver.scope.items():
        if callable(value) and getattr(value, "__module__", None) == "__main__":
            if is_guarded and (reads_files or name in words):
                return [written(f"REGISTER {quoted(driver.path)} USING jython;")]
            if name in words and re.search(rf"(?<![.\w]){name}\(", text):
                raise PigError(f"the script calls the driver's {name}, so {engine.NEEDS_GUARD}")
    return []


class BoundScript:
    """A script with one or more sets of values. Each set is one run of the engine."""

    def __init__(self, pig: Pig, bindings: Iterable[Mapping[str, Any]]) -> None:
        self.pig = pig
        self.bindings = [assignments("-bind", values) for values in bindings]

    def getName(self) -> str | None:
        return self.pig.name

    def runSingle(self, properties: Mapping[str, Any] | str | None = None) -> PigStats:
        if len(self.bindings) != 1:
            raise PigError(f"runSingle needs one binding, not {len(self.bindings)}; use run")
        return self.run(properties)[0]

    def run(self, properties: Mapping[str, Any] | str | None = None) -> JavaList[PigStats]:
        """One after another, since each run has all processors and the whole memory budget."""
        flags = (
            ["-P", properties]
            if isinstance(properties, str)
            else assignments("-D", properties or {})
        )
        return JavaList(self._run([*flags, *binding]) for binding in self.bindings)

    def describe(self, alias: str) -> None:
        self._inspect(f"DESCRIBE {alias}")

    def explain(self) -> None:
        self._inspect("EXPLAIN")

    def illustrate(self) -> None:
        self._inspect("ILLUSTRATE")

    def _parts(self, flags: list[str]) -> list[Text]:
        parts = [*engine.running().prelude, self.pig.script]
        return [*own_functions("\n".join([*(part.text for part in parts), *flags])), *parts]

    def _run(self, flags: list[str]) -> PigStats:
        start = time.monotonic()
        with tempfile.NamedTemporaryFile(prefix="trotter-outputs-") as outputs:
            status, messages = engine.call(self._parts(flags), [*flags, "-outputs", outputs.name])
            engine.check(status, messages, (0, engine.EXIT_ALL_FAILED, engine.EXIT_SOME_FAILED))
            engine.running().statuses.append(status)
            return PigStats(status, messages, time.monotonic() - start, outputs.read())

    def _inspect(self, command: str) -> None:
        for flags in self.bindings[:1]:
            parts = [*self._parts(flags), written(f"; {command};")]
            engine.check(*engine.call(parts, [*flags, "-inspect"]))
