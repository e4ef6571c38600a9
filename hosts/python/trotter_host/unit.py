"""Runs the user's code, and finds the functions and aggregates in it."""

from __future__ import annotations

import os
import sys

from . import pig_util
from .shapes import Shape, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .columns import Writer

AGGREGATE, VARIADIC, BY_SCHEMA, SCHEMA_FUNCTION = 1, 2, 4, 8
HAS_VARARGS = 4  # in co_flags


def unwrapped(function: Any) -> Any:
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    return function


class Function:
    """A function, or an aggregate's class."""

    def __init__(self, target: Any, path: str, dialect: str) -> None:
        self.target = target
        is_class = isinstance(target, type)
        taking = unwrapped(target.add if is_class else target)
        giving = target.result if is_class else target
        code, scope = taking.__code__, taking.__globals__
        self.line = code.co_firstlineno if code.co_filename == path else 0
        self.flags = AGGREGATE if is_class else 0
        names = list(code.co_varnames[is_class : code.co_argcount])
        self.required = max(len(names) - len(taking.__defaults__ or ()), 0)
        if code.co_flags & HAS_VARARGS:
            self.flags |= VARIADIC
            names.append(code.co_varnames[code.co_argcount + code.co_kwonlyargcount])
        self.parameters = [shape_of(taking.__annotations__.get(name), scope) for name in names]
        self.result = shape_of(unwrapped(giving).__annotations__.get("return"), scope).text
        marked = giving if hasattr(giving, "outputSchema") else target
        if hasattr(marked, "outputSchema"):
            self.flags |= BY_SCHEMA
            self.result = marked.outputSchema
        elif hasattr(marked, "outputSchemaFunction"):
            self.flags |= BY_SCHEMA | SCHEMA_FUNCTION
        if dialect == "baconsnake" and not is_class:
            from .dialects import baconsnake_function

            self.target = baconsnake_function(target)
            self.parameters = [Shape() for _ in names]
            self.flags, self.result = self.flags & VARIADIC, "chararray"

    def describe(self, name: str, reply: Writer) -> None:
        reply.text(name)
        reply.number(self.flags, self.line)
        reply.text(self.result)
        reply.number(self.required, len(self.parameters))
        for parameter in self.parameters:
            reply.text(parameter.text)
            reply.number(parameter.takes_nulls)


class Unit:
    """The Python of a script, or a registered file."""

    def __init__(self, number: int, path: str) -> None:
        self.path = path
        self.module = type(sys)(f"pig_code_{number}")
        self.functions: dict[str, Function] = {}
        self.converters: dict[str, Callable[[Any], Any]] = {}

    def load(self, dialect: str, directory: str, text: str) -> None:
        scope = vars(self.module)
        sys.modules[self.module.__name__] = self.module  # where pickle looks for its classes
        sys.modules["pig_util"] = pig_util
        scope.update({name: getattr(pig_util, name) for name in pig_util.__all__})
        scope["__file__"] = whole_path = os.path.abspath(self.path)
        for folder in directory, os.path.dirname(whole_path):
            if folder not in sys.path:
                sys.path.insert(1, folder)
        if dialect == "inline":
            exec(compile(text, self.path, "exec", dont_inherit=True), scope)
        else:
            from . import dialects

            self.converters = dialects.converters(dialect)
            dialects.run(dialect, text, self.path, scope)
        for name, value in list(scope.items()):
            if self.is_offered(value, dialect):
                self.functions[name] = Function(value, self.path, dialect)

    def is_offered(self, value: Any, dialect: str) -> bool:
        if isinstance(value, type):
            methods = (getattr(value, name, None) for name in ("add", "merge", "result"))
            return all(hasattr(unwrapped(method), "__code__") for method in methods)
        if not callable(value) or type(unwrapped(value)) is not type(unwrapped):
            return False
        if hasattr(value, "outputSchema") or hasattr(value, "outputSchemaFunction"):
            return True
        if hasattr(value, "schemaFunction") or dialect == "streaming_python":
            return False
        return dialect == "jython" or value.__module__ == self.module.__name__

    def schema_function(self, function: Function) -> Any:
        wanted = function.target.outputSchemaFunction
        scope = vars(self.module)
        for value in scope.values():
            if callable(value) and getattr(value, "schemaFunction", None) == wanted:
                return value
        if wanted not in scope:
            raise NameError(f"no function has @schemaFunction({wanted!r})")
        return scope[wanted]
