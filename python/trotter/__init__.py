"""Runs Pig Latin scripts within this process, and gives their relations as rows or as Arrow.

    trotter.rows(Path("report.pig"), "totals", {"day": "2024-02-29"})  # a list of tuples
    polars.DataFrame(trotter.read("a = LOAD 'in.tsv' AS (x:int);", "a"))

A script is its text as a `str`, or its file as a `Path`. All of it runs, STOREs too. Notes on
changed values go to standard error.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Union

from . import _arrow, _library
from ._library import Error

__all__ = ["Error", "Options", "Relation", "read", "rows", "run"]
__version__ = _library.version()

Script = Union[str, "os.PathLike[str]"]
Parameters = Union[Mapping[str, object], None]


@dataclass(frozen=True)
class Options:
    """As the command's -D, -threads, -memory, -strict and -lenient. Zero is the default."""

    properties: Mapping[str, object] = field(default_factory=dict)
    threads: int = 0
    memory_bytes: int = 0
    strict: bool = False
    lenient: bool = False


def _start(
    script: Script,
    relation: str | None,
    parameters: Parameters,
    options: Options | None,
    output: int = 0,
) -> _library.Job:
    options = options or Options()
    if options.threads < 0 or options.memory_bytes < 0:
        raise ValueError("threads and memory_bytes cannot be negative")
    return _library.Job(
        _library.Script(
            path=None if isinstance(script, str) else _library.text(os.fspath(script)),
            text=_library.text(script) if isinstance(script, str) else None,
            relation=None if relation is None else _library.text(relation),
            parameters=_library.pairs(parameters or {}),
            properties=_library.pairs(options.properties),
            threads=options.threads,
            memory_bytes=options.memory_bytes,
            strict=options.strict,
            lenient=options.lenient,
            output=output,
            messages=2,
        )
    )


class Relation:
    """Rows that are made as they are read, and so can be read once. pyarrow, pandas, Polars and
    DuckDB take it as it is. Dropping it stops the work."""

    def __init__(self, job: _library.Job) -> None:
        self._job = job
        self.columns: list[str] = job.read(_arrow.column_names)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._job.capsule()

    def rows(self) -> list[tuple[Any, ...]]:
        """All rows, as Python values."""
        return self._job.read(_arrow.rows)


def run(script: Script, parameters: Parameters = None, options: Options | None = None) -> str:
    """Runs a script to its end, and returns what it printed."""
    with open(os.memfd_create("output"), encoding="utf-8", errors="replace", newline="") as output:
        _start(script, None, parameters, options, output.fileno()).wait()
        output.seek(0)
        return output.read()


def read(
    script: Script, relation: str, parameters: Parameters = None, options: Options | None = None
) -> Relation:
    """Runs a script, and then begins on the relation with that alias."""
    return Relation(_start(script, relation, parameters, options))


def rows(
    script: Script, relation: str, parameters: Parameters = None, options: Options | None = None
) -> list[tuple[Any, ...]]:
    """Runs a script, and returns the rows of the relation with that alias."""
    return read(script, relation, parameters, options).rows()
