"""What a run reports, with the methods that drivers call on Pig's Java objects."""

from __future__ import annotations

import os
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from . import engine
from .engine import PigError, quoted, written

T = TypeVar("T")

# The engine reads an output back, so that every storer and compression works. No text that it
# prints could keep fields apart, so each row comes as a pickle.
READ_BACK = """
stored = LOAD {path} USING {loader}({options});
packed = FOREACH stored GENERATE pack(TOTUPLE(*));
DUMP packed;
import pickle
def pack(row) -> str: return pickle.dumps(row).hex()
"""
LOADERS = {"JsonStorage": "JsonLoader"}


class JavaIterator(Generic[T]):
    def __init__(self, items: Iterable[T]) -> None:
        self.items = iter(items)
        self.ahead: list[T] = []

    def hasNext(self) -> bool:
        self.ahead = self.ahead or list(islice(self.items, 1))
        return bool(self.ahead)

    def __iter__(self) -> JavaIterator[T]:
        return self

    def __next__(self) -> T:
        if not self.hasNext():
            raise StopIteration("there are no more rows")
        return self.ahead.pop()

    next = __next__


class JavaList(list[T]):
    get = list.__getitem__
    size = list.__len__

    def isEmpty(self) -> bool:
        return not self

    def iterator(self) -> JavaIterator[T]:
        return JavaIterator(self)


class Field(str):
    """Text, and also an untyped value."""

    def toString(self) -> str:
        return str(self)


class Tuple(tuple[Any, ...]):
    get = tuple.__getitem__
    size = tuple.__len__

    def getAll(self) -> JavaList[Any]:
        return JavaList(self)

    def isNull(self, index: int) -> bool:
        return self[index] is None

    def toDelimitedString(self, delimiter: str) -> str:
        return delimiter.join("" if field is None else str(field) for field in self)

    def toString(self) -> str:
        return f"({self.toDelimitedString(',')})"

    __str__ = toString


def as_java(value: Any) -> Any:
    if isinstance(value, bytes):
        value = value.decode("utf-8", "surrogateescape")
    if isinstance(value, tuple):
        return Tuple(map(as_java, value))
    if isinstance(value, list):
        return JavaList(map(as_java, value))
    if isinstance(value, dict):
        return {key: as_java(item) for key, item in value.items()}
    return Field(value) if isinstance(value, str) else value


class OutputStats:
    """One STORE."""

    def __init__(self, words: Iterator[str]) -> None:
        """Takes its part of the file that the engine's -outputs writes."""
        self.alias, self.path, self.count, self.storer = islice(words, 4)
        self.options = list(islice(words, int(next(words))))

    def getAlias(self) -> str:
        return self.alias

    def getLocation(self) -> str:
        return self.path

    def getName(self) -> str:
        return os.path.basename(self.path)

    def getFunctionName(self) -> str:
        return self.storer

    def isSuccessful(self) -> bool:
        return bool(self.count)

    def getNumberRecords(self) -> int:
        return int(self.count or -1)

    def getBytes(self) -> int:
        if not self.count:
            return -1
        return sum(
            part.stat().st_size for part in os.scandir(self.path) if part.name[0] not in "._"
        )

    def iterator(self) -> JavaIterator[Tuple]:
        if not self.count:
            raise PigError(f"nothing was stored in '{self.path}'")
        script = READ_BACK.format(
            path=quoted(re.sub(r"[\\*?\[\]{},]", r"\\\g<0>", self.path)),  # which is no glob
            loader=LOADERS.get(self.storer, self.storer),
            options=", ".join(map(quoted, self.options)),
        )
        rows = tempfile.TemporaryFile()
        engine.check(*engine.call([written(script)], output=rows))
        rows.seek(0)
        return JavaIterator(
            as_java(pickle.loads(bytes.fromhex(row[1:-2].decode()))) for row in rows
        )

    __iter__ = iterator


class PigStats:
    """One run."""

    def __init__(self, status: int, messages: str, seconds: float, outputs: bytes) -> None:
        self.status, self.messages, self.seconds = status, messages, seconds
        words = iter(outputs.decode("utf-8", "surrogateescape").split("\0")[:-1])
        self.outputs = JavaList(OutputStats(chain([alias], words)) for alias in words)

    def isSuccessful(self) -> bool:
        return self.status == 0

    def getReturnCode(self) -> int:
        return self.status

    def getErrorMessage(self) -> str | None:
        return self.messages.rstrip() if self.status else None

    def getAllErrorMessages(self) -> JavaList[str]:
        return JavaList([self.messages.rstrip()] if self.status else [])

    def getDuration(self) -> int:
        return round(self.seconds * 1000)

    def getOutputStats(self) -> JavaList[OutputStats]:
        return JavaList(self.outputs)

    def getOutputLocations(self) -> JavaList[str]:
        return JavaList(output.path for output in self.outputs)

    def getOutputNames(self) -> JavaList[str]:
        return JavaList(output.getName() for output in self.outputs)

    def getRecordWritten(self) -> int:
        return sum(int(output.count or 0) for output in self.outputs)

    def getOutputAlias(self, location: str) -> str | None:
        return next((output.alias for output in self._at(location)), None)

    def getNumberRecords(self, location: str) -> int:
        return next((output.getNumberRecords() for output in self._at(location)), -1)

    def getNumberBytes(self, location: str) -> int:
        return next((output.getBytes() for output in self._at(location)), -1)

    def result(self, alias: str) -> OutputStats | None:
        return next((output for output in self.outputs if output.alias == alias), None)

    def _at(self, location: str) -> list[OutputStats]:
        """By its path, or else by the last part of that, as in Pig."""
        found = [output for output in self.outputs if output.path == os.path.abspath(location)]
        return found or [output for output in self.outputs if output.getName() == location]
