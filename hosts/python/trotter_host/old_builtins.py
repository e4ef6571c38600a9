"""Python 2's builtins, and the helpers that converted code calls. All its strings are str."""

from __future__ import annotations

import sys
from _functools import cmp_to_key, partial, reduce  # type: ignore[import-not-found]
from _operator import ge, gt, le, lt
from itertools import zip_longest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def divide(a: Any, b: Any) -> Any:
    return a // b if isinstance(a, int) and isinstance(b, int) else a / b


class Divisor:
    """`x /= Divisor(y)` divides in the old way, and works out the place of x only once."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __rtruediv__(self, other: Any) -> Any:
        return divide(other, self.value)


def rank(value: Any) -> tuple[int, str]:
    """Values of different types sort None first, then numbers, and then by their type's name."""
    is_number = isinstance(value, (int, float))
    return (0, "") if value is None else (1, "") if is_number else (2, type(value).__name__)


def compare(a: Any, b: Any) -> int:
    try:
        return int(a > b) - int(a < b)
    except TypeError:
        if hasattr(a, "__cmp__"):
            return int(a.__cmp__(b))
        if type(a) is type(b) and isinstance(a, (tuple, list)):
            return next(filter(None, map(compare, a, b)), len(a) - len(b))
        return compare(rank(a), rank(b))


ordered = cmp_to_key(compare)


def ordering(test: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def holds(a: Any, b: Any) -> Any:
        try:
            return test(a, b)
        except TypeError:
            return test(compare(a, b), 0)

    return holds


def old_sorted(values: Any, cmp: Any = None, key: Any = None, reverse: Any = False) -> list[Any]:
    values = list(values)
    if cmp is None:
        try:
            return sorted(values, key=key, reverse=reverse)
        except TypeError:
            cmp = compare
    wrap = cmp_to_key(cmp)
    return sorted(values, key=lambda value: wrap(key(value) if key else value), reverse=reverse)


def old_sort(values: list[Any], *args: Any, **options: Any) -> None:
    values[:] = old_sorted(values, *args, **options)


def extreme(choose: Callable[..., Any]) -> Callable[..., Any]:
    def old_extreme(*args: Any, key: Any = None, **options: Any) -> Any:
        values = list(args[0]) if len(args) == 1 else args
        try:
            return choose(values, key=key, **options)
        except TypeError:
            return choose(values, key=lambda value: ordered(key(value) if key else value))

    return old_extreme


def old_round(number: Any, ndigits: int = 0) -> float:
    """A value exactly halfway goes away from zero, and the result is a float."""
    number = float(number)
    if number - number != 0:
        return float(number)
    top, bottom = abs(number).as_integer_ratio()
    up, down = 10 ** max(ndigits, 0), 10 ** max(-ndigits, 0)
    whole = (2 * top * up + bottom * down) // (2 * bottom * down)
    return float((-1 if number < 0 else 1) * (whole * down / up))


def old_map(function: Any, *lists: Any) -> list[Any]:
    if len(lists) == 1:
        return list(map(function, lists[0]) if function else lists[0])
    return [function(*row) if function else row for row in zip_longest(*lists)]


def old_filter(function: Any, values: Any) -> Any:
    kept = list(filter(function, values))
    return (
        "".join(kept) if isinstance(values, str) else tuple(kept) if type(values) is tuple else kept
    )


def decoded(data: Any, encoding: str = "utf-8", errors: str = "surrogateescape") -> str:
    return str(data, encoding, errors)


def as_bytes(value: Any) -> Any:
    return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value


class Encoded(str):
    """What encode() gives: text that mixes with other text, but whose length is in bytes."""

    def __len__(self) -> int:
        return len(as_bytes(self))


def encode(text: str, encoding: str = "ascii", errors: str = "strict") -> str:
    import codecs

    if encoding in ("hex", "base64"):
        return decoded(codecs.encode(as_bytes(text), encoding))
    if encoding.replace("-", "_") == "string_escape":
        return decoded(codecs.escape_encode(as_bytes(text))[0])
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    return Encoded(text if is_utf8 else decoded(text.encode(encoding, errors)))


def decode(text: str, encoding: str = "ascii", errors: str = "strict") -> str:
    import codecs

    if encoding in ("hex", "base64"):
        return decoded(codecs.decode(as_bytes(text), encoding))
    if encoding.replace("-", "_") == "string_escape":
        return decoded(codecs.escape_decode(as_bytes(text))[0])
    return decoded(as_bytes(text), encoding, errors)


def to_text(value: Any = "", encoding: str | None = None, errors: str | None = None) -> str:
    if encoding or errors:
        return decoded(as_bytes(value), encoding or "ascii", errors or "strict")
    if isinstance(value, float):
        text = f"{value:.12g}"
        return text + ".0" if text.lstrip("-").isdigit() else text
    return decoded(value) if isinstance(value, (bytes, bytearray)) else str(value)


class ShortFloat(float):
    __str__ = to_text


def shortened(value: Any) -> Any:
    return ShortFloat(value) if type(value) is float else value


def interpolate(template: str, values: Any) -> str:
    return template % (
        tuple(map(shortened, values)) if type(values) is tuple else shortened(values)
    )


def old_format(template: str, /, *args: Any, **named: Any) -> str:
    return template.format(*map(shortened, args), **{k: shortened(v) for k, v in named.items()})


def constructor(kind: Any) -> Any:
    """What a call of `kind` means. The types themselves stay, for isinstance()."""
    if kind is bytearray or kind is bytes:
        return lambda value=b"", *rest: kind(value if rest else as_bytes(value), *rest)
    return to_text if kind is str else kind


def byte_array(data: bytes) -> Any:
    """Jython's form of a bytearray."""
    from array import array

    return array("b", data)


def listing(view: str) -> Callable[[Any], list[Any]]:
    return lambda table: list(getattr(table, view)())


def iterating(view: str) -> Callable[[Any], Any]:
    return lambda table: iter(getattr(table, view)())


# For each name: the attribute that tells a value which needs the old method, and that method.
METHODS: dict[str, tuple[str, Callable[..., Any]]] = {
    "has_key": ("keys", lambda table, key: key in table),
    **{view: ("fromkeys", listing(view)) for view in ("keys", "values", "items")},
    **{f"iter{view}": (view, iterating(view)) for view in ("keys", "values", "items")},
    **{
        f"view{view}": (view, lambda table, view=view: getattr(table, view)())
        for view in ("keys", "values", "items")
    },
    "next": ("__next__", next),
    "sort": ("copy", old_sort),
    "encode": ("casefold", encode),
    "decode": ("casefold", decode),
    "format": ("casefold", old_format),
    "tostring": ("typecode", decoded),
}


def member(value: Any, name: str) -> Any:
    if name == "message":
        if isinstance(value, BaseException) and not hasattr(value, name):
            return value.args[0] if len(value.args) == 1 else ""
    elif hasattr(value, METHODS[name][0]) and not isinstance(value, type):
        own = getattr(value, name, None)
        if not hasattr(own, "__func__") and (name != "sort" or isinstance(value, list)):
            return partial(METHODS[name][1], value)
    return getattr(value, name)


NAMES: dict[str, Any] = {
    "__divide__": divide,
    "__divisor__": Divisor,
    "__less__": ordering(lt),
    "__most__": ordering(le),
    "__more__": ordering(gt),
    "__least__": ordering(ge),
    "__ordered__": ordered,
    "__interpolate__": interpolate,
    "__member__": member,
    "__constructor__": constructor,
    "StandardError": Exception,
    "apply": lambda function, args=(), options=None: function(*args, **(options or {})),
    "basestring": str,
    "cmp": compare,
    "file": open,
    "filter": old_filter,
    "intern": sys.intern,
    "long": int,
    "map": old_map,
    "max": extreme(max),
    "min": extreme(min),
    "range": lambda *args: list(range(*args)),
    "reduce": reduce,
    "reload": lambda module: module,
    "round": old_round,
    "sorted": old_sorted,
    "unichr": chr,
    "unicode": str,
    "xrange": range,
    "zip": lambda *lists: list(zip(*lists)),
}
