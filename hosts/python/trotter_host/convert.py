"""Compiles Python 2 for Python 3, keeping its meaning and its line numbers.

Old syntax, if there is any, is rewritten by fissix or lib2to3. Operators and methods whose meaning
changed then become calls of the helpers in old_builtins.py, which look at the values.
"""

from __future__ import annotations

import ast
import importlib
import re
import warnings
from types import CodeType

from .old_builtins import METHODS

FIXERS = "except exec metaclass ne numliterals paren print raise repr tuple_params unicode".split()
NEWER_NODES = (
    ast.AnnAssign,
    ast.AsyncFunctionDef,
    ast.JoinedStr,
    ast.NamedExpr,
    ast.Nonlocal,
    ast.YieldFrom,
)
CONSTRUCTORS = {"bytearray", "bytes", "str", "unicode"}
ORDERINGS = {ast.Lt: "__less__", ast.LtE: "__most__", ast.Gt: "__more__", ast.GtE: "__least__"}


def call(helper: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(helper, ast.Load()), list(args), [])


class OldMeaning(ast.NodeTransformer):
    def __init__(self) -> None:
        self.floors = True

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        return ast.copy_location(self.changed(node), node)

    def changed(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            self.floors &= all(alias.name != "division" for alias in node.names)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) and self.floors:
            return call("__divide__", node.left, node.right)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            if isinstance(node.left, ast.Constant) and isinstance(node.left.value, str):
                return call("__interpolate__", node.left, node.right)
        elif isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Div) and self.floors:
            node.value = call("__divisor__", node.value)
        elif isinstance(node, ast.Compare) and all(type(op) in ORDERINGS for op in node.ops):
            if len(node.ops) == 1:
                return call(ORDERINGS[type(node.ops[0])], node.left, node.comparators[0])
            node.left = call("__ordered__", node.left)
            node.comparators = [call("__ordered__", other) for other in node.comparators]
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            if node.attr in METHODS or node.attr == "message":
                return call("__member__", node.value, ast.Constant(node.attr))
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in CONSTRUCTORS:
            node.func = call("__constructor__", node.func)
        elif isinstance(node, ast.ClassDef):
            self.add_new_names(node)
        return node

    def add_new_names(self, node: ast.ClassDef) -> None:
        renamed = {"next": "__next__", "__nonzero__": "__bool__", "__div__": "__truediv__"}
        for method in [item for item in node.body if isinstance(item, ast.FunctionDef)]:
            if method.name in renamed:
                target = ast.Name(renamed[method.name], ast.Store())
                node.body.append(ast.Assign([target], ast.Name(method.name, ast.Load())))


def is_new(tree: ast.AST) -> bool:
    """Whether it has syntax that only Python 3 has, and so was written for that."""
    return any(
        isinstance(node, NEWER_NODES)
        or getattr(node, "annotation", None)
        or getattr(node, "returns", None)
        for node in ast.walk(tree)
    )


def with_new_syntax(text: str, path: str, problem: SyntaxError) -> str:
    for package in "fissix", "lib2to3":
        try:
            refactor = importlib.import_module(f"{package}.refactor")
        except ImportError:
            continue
        tool = refactor.RefactoringTool([f"{package}.fixes.fix_{name}" for name in FIXERS])
        tool.log_error = lambda *details: None
        text = re.sub(r"(?m)^[ \t]+", lambda space: space[0].expandtabs(), text)
        tree = tool.refactor_string(text + "\n", path)
        if tree is None:
            # It is not Python 2 either, and that grammar finds the line that is at fault.
            try:
                tool.driver.parse_string(text + "\n")
            except Exception as error:
                line = getattr(error, "context", (0, (problem.lineno, 0)))[1][0]
                raise SyntaxError("invalid syntax", (path, line, 0, "")) from None
            raise problem
        return str(tree)
    problem.msg += " (if this is Python 2, install its converter: python3 -m pip install fissix)"
    raise problem


def convert(text: str, path: str) -> tuple[CodeType, bool]:
    """The code, and whether it is Python 2."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    # Python 3 reads only UTF-8, and bytes that are not were most often meant as Latin-1.
    text = re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), text)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            tree = ast.parse(text, path)
            if re.search(r"(?m)(^|[:;])\s*print\s*>>", text):  # which Python 3 reads as a shift
                raise SyntaxError("print >> is Python 2")
        except SyntaxError as problem:
            tree = ast.parse(with_new_syntax(text, path, problem), path)
        is_old = not is_new(tree) and not re.match("#!.*python3", text)
        if is_old:
            ast.fix_missing_locations(OldMeaning().visit(tree))
        return compile(tree, path, "exec", dont_inherit=True), is_old
