"""trotter.h, through ctypes."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import TypeVar

from ._arrow import Stream, StreamError

T = TypeVar("T")


class Error(Exception):
    """A script failed. Its text is what the command would print, and `code` its exit code."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message, code)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[0])


class Script(ctypes.Structure):
    _fields_ = (
        ("path", c_char_p),
        ("text", c_char_p),
        ("relation", c_char_p),
        ("parameters", POINTER(c_char_p)),
        ("properties", POINTER(c_char_p)),
        ("threads", c_size_t),
        ("memory_bytes", c_size_t),
        ("strict", c_bool),
        ("lenient", c_bool),
        ("output", c_int),
        ("messages", c_int),
    )


_c = ctypes.CDLL(str(Path(__file__).with_name("libtrotter.so")))
_c.trotter_start.restype = c_void_p
_c.trotter_error.restype = _c.trotter_version.restype = c_char_p
_stream_capsule = ctypes.PyDLL(str(Path(__file__).with_name("libcapsule.so"))).stream_capsule
_stream_capsule.restype = ctypes.py_object


def version() -> str:
    return str(_c.trotter_version(), "ascii")


def text(value: str) -> bytes:
    if "\0" in value:
        raise ValueError("a script, path, name or value cannot hold a zero byte")
    return value.encode("utf-8", "surrogateescape")


def pairs(values: Mapping[str, object]) -> ctypes.Array[c_char_p]:
    for name in values:
        if "=" in name:
            raise ValueError(f"the name {name!r} cannot hold '='")
    return (c_char_p * (len(values) + 1))(*(text(f"{k}={v}") for k, v in values.items()))


class Job:
    def __init__(self, script: Script) -> None:
        self._handle = c_void_p(_c.trotter_start(ctypes.byref(script)))
        weakref.finalize(self, _c.trotter_free, self._handle)

    def _interruptibly(self, work: Callable[[], T]) -> T:
        """Python sees no Ctrl-C within a call to C, so another thread makes the call."""
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(work).result()
            except StreamError:
                raise
            except BaseException:
                _c.trotter_cancel(self._handle)
                raise

    def wait(self) -> None:
        if code := self._interruptibly(lambda: _c.trotter_wait(self._handle)):
            raise Error(_c.trotter_error(self._handle).decode(errors="replace").rstrip(), code)

    def _stream(self) -> Stream:
        stream = Stream()
        _c.trotter_rows(self._handle, ctypes.byref(stream))
        return stream

    def capsule(self) -> object:
        return _stream_capsule(ctypes.byref(self._stream()))

    def read(self, reader: Callable[[Stream], T]) -> T:
        def work() -> T:
            stream = self._stream()
            try:
                return reader(stream)
            finally:
                stream.release(ctypes.byref(stream))

        try:
            return self._interruptibly(work)
        except StreamError as error:
            problem = str(error)
        self.wait()  # raises the error of the job, if that is what failed
        raise ValueError(problem)
