"""Lists of Python values from and to the columns of a message.

A loop over rows is left to map, zip, split and struct wherever it can be, since they run in C.
"""

from __future__ import annotations

from itertools import accumulate, chain, compress
from struct import error as StructError
from struct import pack, unpack_from

TYPE_CHECKING = False  # typing takes as long to import as Python does to start
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from .shapes import Shape

# A column is packed in the machine's own formats, which are the same and take half as long.
FORMATS = {"b": "?", "i": "i", "l": "q", "f": "f", "d": "d"}
TAGS: dict[type, str] = {
    type(None): "n",
    bool: "b",
    int: "l",
    float: "d",
    str: "s",
    bytes: "y",
    bytearray: "y",
    dict: "M",
    tuple: "T",
    list: "B",
}


class Reader:
    """A request. `converters`, by tag, make the values that differ between dialects."""

    def __init__(self, data: bytes) -> None:
        self.data = memoryview(data)
        self.at = 0
        self.converters: dict[str, Callable[[Any], Any]] = {}

    def take(self, size: int) -> memoryview:
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def text(self) -> str:
        return str(self.take(self.number()), "utf-8", "surrogateescape")

    def numbers(self, code: str, count: int) -> Sequence[Any]:
        width = 1 if code == "?" else 8 if code in "qd" else 4
        return unpack_from(f"{count}{code}", self.take(count * width))

    def arguments(self, shapes: Sequence[Shape]) -> tuple[int, list[Sequence[Any]]]:
        """The number of rows, and the fields of a column of tuples. The last shape repeats."""
        self.take(1)
        return self.number(), self.fields(shapes)

    def fields(self, shapes: Sequence[Shape]) -> list[Sequence[Any]]:
        fields = []
        for i in range(self.number()):
            self.text()
            fields.append(self.column(shapes[min(i, len(shapes) - 1)] if shapes else None))
        return fields

    def column(self, shape: Shape | None = None) -> Sequence[Any]:
        tag, count = chr(self.take(1)[0]), self.number()
        parts = shape.parts if shape else ()
        if tag in FORMATS:
            return self.numbers(FORMATS[tag], count)
        if tag == "n":
            return [None] * count
        if tag == "x":
            which = self.take(count)
            sources = [iter(self.column(shape)) for _ in range(self.number())]
            return list(map(next, map(sources.__getitem__, which)))
        if tag == "t":
            return to_datetimes(self.numbers("q", count), self.numbers("i", count))
        if tag in "syID":
            return self.texts(tag, count)
        if tag == "T":
            fields = self.fields(parts)
            if shape and shape.is_lone_field:
                return fields[0]
            tuples = list(zip(*fields)) if fields else [()] * count
            return list(map(shape.make, tuples)) if shape and shape.make else tuples
        ends = list(accumulate(self.numbers("I", count)))
        ranges = zip([0, *ends], ends)
        if tag == "O":
            joined = tuple(self.column())
            return [joined[start:end] for start, end in ranges]
        keys = self.column() if tag == "M" else None
        items = self.column(parts[0] if parts else None)
        if keys is not None:
            return [dict(zip(keys[start:end], items[start:end])) for start, end in ranges]
        items = list(items)
        lists = [items[start:end] for start, end in ranges]
        return list(map(shape.make, lists)) if shape and shape.make else lists

    def texts(self, tag: str, count: int) -> Sequence[Any]:
        data, sizes = self.take(self.number()), self.take(4 * self.number())
        texts: list[Any] = (
            bytes(data).split(b"\0")
            if tag == "y"
            else str(data, "utf-8", "surrogateescape").split("\0")
        )
        texts.pop()
        if len(texts) != count:  # some hold a zero byte
            texts, start = [], 0
            for size in unpack_from(f"<{count}I", sizes):
                piece = bytes(data[start : start + size])
                texts.append(piece if tag == "y" else piece.decode("utf-8", "surrogateescape"))
                start += size + 1
        convert = int if tag == "I" else self.converters.get(tag)
        if tag == "D" and not convert:
            from decimal import Decimal

            convert = Decimal
        return list(map(convert, texts)) if convert else texts


def to_datetimes(millis: Sequence[int], offsets: Sequence[int]) -> list[Any]:
    from datetime import datetime, timedelta, timezone

    starts = {
        offset: datetime.fromtimestamp(0, timezone(timedelta(seconds=offset)))
        for offset in set(offsets)
    }
    return [starts[offset] + timedelta(0, 0, 0, since) for since, offset in zip(millis, offsets)]


def tag_of_class(kind: type) -> str:
    """For subclasses, and for what only acts like a built-in type, as NumPy's numbers do."""
    import numbers
    from collections.abc import Iterable, Mapping
    from datetime import date
    from decimal import Decimal

    others: dict[type, str] = {
        numbers.Integral: "l",
        numbers.Real: "d",
        Decimal: "D",
        date: "t",
        Mapping: "M",
        Iterable: "B",
    }
    if (kind.__module__, kind.__name__) == ("array", "array"):  # Jython's bytearray
        return "y"
    if kind.__module__ == "numpy" and kind.__name__.startswith("bool"):
        return "b"
    found = (tag for base, tag in chain(TAGS.items(), others.items()) if issubclass(kind, base))
    return next(found, "?")


class Tags(dict[type, str]):
    def __missing__(self, kind: type) -> str:
        return self.setdefault(kind, tag_of_class(kind))


tag_of = Tags(TAGS)


def snapshot(value: Any) -> Any:
    """Runs a generator, and copies a list or dict, which the next call might change."""
    tag = tag_of[type(value)]
    return list(value) if tag == "B" else dict(value) if tag == "M" else value


class Writer(list[bytes]):
    """A reply, in pieces."""

    def number(self, *numbers: int) -> None:
        self.append(pack(f"<{len(numbers)}I", *numbers))

    def text(self, text: str) -> None:
        self.blob(text.encode("utf-8", "backslashreplace"))

    def blob(self, data: bytes) -> None:
        self.number(len(data))
        self.append(data)

    def head(self, tag: str, count: int) -> None:
        self.append(pack("<cI", tag.encode(), count))

    def column(self, values: Sequence[Any]) -> None:
        tags = {tag_of[kind] for kind in set(map(type, values))}
        if len(tags) > 1:
            parts = {tag: part for part, tag in enumerate(tags)}
            which = bytes(map(parts.__getitem__, map(tag_of.__getitem__, map(type, values))))
            self.head("x", len(values))
            self.append(which)
            self.number(len(tags))
            for tag, part in parts.items():
                self.of_tag(tag, list(compress(values, map(part.__eq__, which))))
        else:
            self.of_tag(tags.pop() if tags else "n", values)

    def results(self, expected: str, values: Sequence[Any]) -> None:
        """Packing and joining check each value, so the declared type is tried first."""
        if expected in "lds":
            start = len(self)
            try:
                return self.of_tag(expected, values)
            except (TypeError, StructError):
                del self[start:]
        self.column(values)

    def of_tag(self, tag: str, values: Sequence[Any]) -> None:
        count = len(values)
        if tag in FORMATS:
            try:
                data = pack(f"{count}{FORMATS[tag]}", *values)
            except StructError:
                if not all(tag_of[type(value)] == "l" for value in values):
                    raise
                return self.of_tag("I", values)  # some have more than 64 bits
        elif tag == "T" and len(set(map(len, values))) > 1:
            tag = "O"
        elif tag == "D" and not all(value.is_finite() for value in values):
            return self.column([value if value.is_finite() else float(value) for value in values])
        self.head(tag, count)
        if tag in FORMATS:
            self.append(data)
        elif tag in "sy":
            self.texts(tag, values)
        elif tag in "ID":
            self.texts("s", list(map(str, map(int, values) if tag == "I" else values)))
        elif tag == "?":
            self.texts("s", [f"the {type(value).__name__} {value!r}" for value in values])
        elif tag == "t":
            self.datetimes(values)
        elif tag == "T":
            self.number(len(values[0]))
            for field in zip(*values):
                self.text("")
                self.column(field)
        elif tag != "n":
            self.lists(tag, values)

    def lists(self, tag: str, values: Sequence[Any]) -> None:
        if tag == "B" and set(map(type, values)) != {list}:
            values = list(map(list, values))
        self.number(*map(len, values))
        self.column(list(chain.from_iterable(values)))
        if tag == "M":
            self.column([item for value in values for item in value.values()])

    def texts(self, tag: str, values: Sequence[Any]) -> None:
        def encode(text: str) -> bytes:
            return text.encode("utf-8", "surrogateescape")

        if tag == "y":
            values = list(map(bytes, values))
            data, has_zeros = b"\0".join(values), 0 in b"".join(values)
        else:
            data, has_zeros = encode("\0".join(values)), "\0" in "".join(values)
        self.blob(data + b"\0")
        if not has_zeros:
            self.number(0)
        else:
            self.number(len(values), *map(len, values if tag == "y" else map(encode, values)))

    def datetimes(self, values: Iterable[Any]) -> None:
        """One without a zone is in local time, as Python takes it, and a date is its midnight."""
        from datetime import datetime, time, timedelta, timezone

        start, milli = datetime.fromtimestamp(0, timezone.utc), timedelta(milliseconds=1)
        millis, offsets = [], []
        for value in values:
            moment = value if isinstance(value, datetime) else datetime.combine(value, time())
            moment = moment.astimezone() if moment.utcoffset() is None else moment
            millis.append((moment - start) // milli)
            offsets.append((moment.utcoffset() or timedelta()) // milli // 1000)
        self.append(pack(f"<{len(millis)}q{len(offsets)}i", *millis, *offsets))
