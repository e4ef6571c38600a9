"""Runs Python 2 code, as Jython, streaming_python and BaconSnake scripts have it, on Python 3.

The code is converted (convert.py, cached here), and runs with Python 2's builtins and imports.
"""

from __future__ import annotations

import builtins
import marshal
import os
import sys
from _imp import source_hash

from . import old_builtins, old_modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CACHE = os.path.join(os.path.dirname(__file__), "__pycache__")
JAVA_PACKAGES = {"java", "javax", "org", "com", "net", "jarray"}


def converters(dialect: str) -> dict[str, Callable[[Any], Any]]:
    """What becomes of bytes and of the digits of a bigdecimal, by the tag of their column."""
    if dialect == "jython":
        return {"y": old_builtins.byte_array}
    if dialect == "streaming_python":
        return {"y": bytearray, "D": float}
    return {"y": old_builtins.decoded}


def converted(text: str, path: str) -> Any:
    """The code object, and whether it is Python 2. An entry holds its key, as hashes may clash."""
    key = f"{sys.version}\n{path}\n{text}".encode("utf-8", "surrogateescape")
    entry = os.path.join(CACHE, source_hash(0, key).hex())
    if os.path.exists(entry):
        with open(entry, "rb") as file:
            known_key, result = marshal.loads(file.read())
        if known_key == key:
            return result
    from .convert import convert

    result = convert(text, path)
    os.makedirs(CACHE, exist_ok=True)
    with open(f"{entry}-{os.getpid()}", "wb") as draft:
        draft.write(marshal.dumps((key, result)))
    os.replace(draft.name, entry)
    return result


def run_file(text: str, path: str, scope: dict[str, Any]) -> None:
    code, is_old = converted(text, path)
    scope["__builtins__"] = OLD_BUILTINS if is_old else {**vars(builtins), "__import__": old_import}
    exec(code, scope)


def run(dialect: str, text: str, path: str, scope: dict[str, Any]) -> None:
    run_file(text, path, scope)
    if dialect == "jython":  # Pig runs all such files in one namespace.
        OLD_BUILTINS.update({name: value for name, value in scope.items() if name[:2] != "__"})


def import_sibling(name: str, importer: str) -> None:
    """A module beside the importer, or in the working directory, is as old as the importer."""
    for folder in os.path.dirname(importer), "":
        path = os.path.abspath(os.path.join(folder, f"{name}.py"))
        if path != importer and os.path.isfile(path):
            module = sys.modules[name] = type(sys)(name)
            module.__file__ = path
            try:
                with open(path, encoding="utf-8", errors="surrogateescape") as file:
                    run_file(file.read(), os.path.relpath(path), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
            return


def old_import(
    name: str, scope: Any = None, local: Any = None, wanted: Any = (), level: int = 0
) -> Any:
    # Modules in C import through the builtins of their caller, and are given the real thing.
    if level or not scope or isinstance(wanted, list):
        return __import__(name, scope, local, wanted, level)
    top = name.partition(".")[0]
    if top not in sys.modules:
        import_sibling(top, scope.get("__file__", ""))
    if scope.get("__builtins__") is OLD_BUILTINS and (name == top or not wanted):
        if top in old_modules.MODULES:
            if name != top:
                __import__(name)
            return old_modules.find(top)
    try:
        return __import__(name, scope, local, wanted, level)
    except ModuleNotFoundError as error:
        if top not in JAVA_PACKAGES:
            raise
        message = f"{name} is Java's, so it needs USING jython, a JDK and Pig's jars (`make jars`)"
        raise ImportError(message) from error


OLD_BUILTINS = {**vars(builtins), **old_builtins.NAMES, "__import__": old_import}


def baconsnake_function(function: Callable[..., Any]) -> Callable[..., str | None]:
    """A bag loses its null fields, and the result is text."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return [[field for field in row if field is not None] for row in value]
        return value

    def call(*args: Any) -> str | None:
        result = function(*map(plain, args))
        return None if result is None else old_builtins.to_text(result)

    return call
