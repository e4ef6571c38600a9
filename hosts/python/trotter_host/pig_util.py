"""Pig's decorators, which need no import, though `from pig_util import ...` works too."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

__all__ = ["outputSchema", "outputSchemaFunction", "schemaFunction"]


def _marker(attribute: str) -> Callable[[str], Callable[[Any], Any]]:
    def decorator(text: str) -> Callable[[Any], Any]:
        if not isinstance(text, str):
            raise TypeError(f"@{attribute} takes a string")

        def mark(function: Any) -> Any:
            setattr(function, attribute, text)
            return function

        return mark

    return decorator


outputSchema = _marker("outputSchema")
outputSchemaFunction = _marker("outputSchemaFunction")
schemaFunction = _marker("schemaFunction")


class FieldSchema:
    def __init__(self, alias: str, type_text: str) -> None:
        self.alias = alias or None
        self.type_text = type_text

    def __str__(self) -> str:
        return f"{self.alias}: {self.type_text}" if self.alias else self.type_text


class Schema(list[FieldSchema]):
    """What a schema function is given. It may return this, one of its fields, or text."""

    getField = list.__getitem__
    size = list.__len__

    def getFields(self) -> list[FieldSchema]:
        return list(self)

    def __str__(self) -> str:
        return ", ".join(map(str, self))
