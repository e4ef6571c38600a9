"""The Arrow C stream interface, as far as libtrotter uses it, so that rows need no pyarrow."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_int64, c_void_p, string_at
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

Release = CFUNCTYPE(None, c_void_p)
Fetch = CFUNCTYPE(c_int, c_void_p, c_void_p)


class Schema(ctypes.Structure):
    pass


class Array(ctypes.Structure):
    pass


Schema._fields_ = (
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(Schema))),
    ("dictionary", c_void_p),
    ("release", Release),
    ("private_data", c_void_p),
)
Array._fields_ = (
    *((name, c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(Array))),
    ("dictionary", c_void_p),
    ("release", Release),
    ("private_data", c_void_p),
)


class Stream(ctypes.Structure):
    _fields_ = (
        ("get_schema", Fetch),
        ("get_next", Fetch),
        ("get_last_error", CFUNCTYPE(c_char_p, c_void_p)),
        ("release", Release),
        ("private_data", c_void_p),
    )


class StreamError(Exception):
    pass


@contextmanager
def _fetched(stream: Stream, fetch: Any, part: Schema | Array) -> Iterator[Any]:
    if fetch(byref(stream), byref(part)):
        raise StreamError(stream.get_last_error(byref(stream)).decode(errors="replace"))
    try:
        yield part
    finally:
        if part.release:
            part.release(byref(part))


# ---- Python values ----

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
NUMBERS: dict[bytes, Any] = {
    b"i": ctypes.c_int32,
    b"l": c_int64,
    b"f": ctypes.c_float,
    b"g": ctypes.c_double,
    b"tsm:UTC": c_int64,
}
# By the format, or by the type that the metadata names.
CONVERSIONS: dict[bytes, Callable[[Any], Any]] = {
    b"u": bytes.decode,
    b"+m": dict,
    b"tsm:UTC": lambda millis: EPOCH + timedelta(milliseconds=millis),
    b"biginteger": lambda text: int(Decimal(text.decode())),  # int() limits the digits of text
    b"bigdecimal": lambda text: Decimal(text.decode()),
    b"tuple": tuple,
}


def _numbers(kind: Any, address: int, count: int) -> list[Any]:
    numbers: list[Any] = (kind * count).from_address(address)[:]
    return numbers


def _bits(address: int, count: int) -> list[bool]:
    packed = string_at(address, (count + 7) // 8)
    return [bool(packed[i >> 3] >> (i & 7) & 1) for i in range(count)]


def _pig_type(schema: Schema) -> bytes | None:
    if not schema.metadata:
        return None
    value = schema.metadata + 8 + len("trotter.type")  # past the count, and the one key's size
    return string_at(value + 4, ctypes.c_int32.from_address(value).value)


def _values(schema: Schema, array: Array) -> list[Any]:
    count, form = array.length, schema.format
    children = [
        _values(schema.children[i][0], array.children[i][0]) for i in range(array.n_children)
    ]
    values: list[Any]
    if form == b"n":
        return [None] * count
    if form in NUMBERS:
        values = _numbers(NUMBERS[form], array.buffers[1], count)
    elif form == b"b":
        values = _bits(array.buffers[1], count)
    elif form == b"+s":
        values = list(zip(*children)) if children else [()] * count
    else:
        offsets = _numbers(ctypes.c_int32, array.buffers[1], count + 1)
        whole = children[0] if children else string_at(array.buffers[2], offsets[-1])
        values = [whole[start:end] for start, end in zip(offsets, offsets[1:])]
    if array.null_count:
        values = [v if valid else None for v, valid in zip(values, _bits(array.buffers[0], count))]
    if convert := CONVERSIONS.get(_pig_type(schema) or form):
        values = [None if value is None else convert(value) for value in values]
    return values


def _names(schema: Schema) -> list[str]:
    return [schema.children[i][0].name.decode() for i in range(schema.n_children)]


def column_names(stream: Stream) -> list[str]:
    with _fetched(stream, stream.get_schema, Schema()) as schema:
        return _names(schema)


def rows(stream: Stream) -> list[tuple[Any, ...]]:
    found: list[tuple[Any, ...]] = []
    with _fetched(stream, stream.get_schema, Schema()) as schema:
        while True:
            with _fetched(stream, stream.get_next, Array()) as array:
                if not array.release:
                    return [row[0] for row in found] if _names(schema) == ["*"] else found
                found += _values(schema, array)
