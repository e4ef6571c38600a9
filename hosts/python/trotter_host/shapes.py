"""What an annotation means to Pig."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

# By name, since their modules need not be loaded.
SIMPLE = {
    "builtins.bool": "boolean",
    "builtins.int": "long",
    "builtins.float": "double",
    "builtins.str": "chararray",
    "builtins.bytes": "bytearray",
    "datetime.datetime": "datetime",
    "decimal.Decimal": "bigdecimal",
}
BAGS: dict[str, Callable[[Any], Any] | None] = {
    "list": None,
    "Sequence": None,
    "Collection": None,
    "Iterable": None,
    "Iterator": iter,
    "Generator": iter,
    "set": set,
    "frozenset": frozenset,
}


class Shape:
    """A Pig type, empty for any, and how its values are made from plain tuples and lists."""

    def __init__(
        self,
        text: str = "",
        parts: Sequence[Shape] = (),
        make: Callable[[Any], Any] | None = None,
    ) -> None:
        self.text = text
        self.parts = parts
        self.make = make
        self.takes_nulls = not text
        self.is_lone_field = False  # a bag's tuple that stands for its only field


def tuple_shape(
    names: Sequence[str], parts: Sequence[Shape], make: Callable[[Any], Any] | None = None
) -> Shape:
    fields = (name + (part.text or "bytearray") for name, part in zip(names, parts))
    return Shape(f"({','.join(fields)})", parts, make)


def bag_shape(item: Shape, make: Callable[[Any], Any] | None) -> Shape:
    if item.text and not item.text.startswith("("):
        item = tuple_shape([""], [item])
        item.is_lone_field = True
    return Shape(f"{{{item.text}}}", [item], make)


def shape_of(annotation: Any, scope: dict[str, Any], outer: tuple[Any, ...] = ()) -> Shape:
    """What Pig has no type for is left untyped, since helpers that no script calls have it too."""
    annotation = getattr(annotation, "__forward_arg__", annotation)
    if annotation in outer:
        return Shape()

    def inner(part: Any) -> Shape:
        return shape_of(part, scope, (*outer, annotation))

    if isinstance(annotation, str):
        try:
            return inner(eval(annotation, scope))
        except Exception:
            return Shape()
    origin = getattr(annotation, "__origin__", annotation)
    args: Sequence[Any] = getattr(annotation, "__args__", ())
    name = getattr(origin, "__name__", None) or getattr(origin, "_name", "")
    if name == "Union" or type(annotation).__name__ == "UnionType":
        others = [arg for arg in args if arg is not type(None)]
        if set(others) == {int, float}:
            others = [float]
        shape = inner(others[0]) if len(others) == 1 else Shape()
        shape.takes_nulls = type(None) in args
        return shape
    if hasattr(annotation, "__metadata__"):
        return inner(origin)
    if simple := SIMPLE.get(f"{getattr(origin, '__module__', '')}.{name}"):
        return Shape(simple)
    if origin is tuple:
        known = [] if ... in args else args
        return tuple_shape([""] * len(known), [inner(arg) for arg in known])
    if hasattr(origin, "_fields") and hasattr(origin, "_make"):
        declared = getattr(origin, "__annotations__", {})
        parts = [inner(declared.get(field)) for field in origin._fields]
        return tuple_shape([f"{field}:" for field in origin._fields], parts, origin._make)
    if name in BAGS:
        return bag_shape(inner(args[0]) if args else Shape(), BAGS[name])
    if name in ("dict", "Mapping"):
        value = inner(args[1]) if len(args) == 2 else Shape()
        return Shape(f"map[{value.text}]", [value])
    return Shape()
