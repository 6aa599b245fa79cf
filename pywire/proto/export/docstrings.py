"""What a class says of itself and of its fields or members."""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Iterator
from itertools import pairwise


def class_docstring(cls: type) -> str:
    """The docstring that a person gave a class, and not one that `dataclass` or `enum` made up."""
    text = vars(cls).get("__doc__") or ""
    made_up = text == "An enumeration." or (
        text.startswith(f"{cls.__name__}(") and "unknown_fields" in text
    )
    return "" if made_up or text == cls.__name__ else inspect.cleandoc(text)


class AttributeDocstrings:
    """The strings that follow assignments. Python drops them, so they are read from the source."""

    def __init__(self) -> None:
        self._by_module: dict[str, dict[str, str]] = {}

    def find(self, cls: type, attribute: str) -> str:
        """The docstring of a field or member, or nothing if it has none or there is no source."""
        for owner in (base for base in cls.__mro__ if attribute in vars(base)):
            if owner.__module__ not in self._by_module:
                self._by_module[owner.__module__] = _read_module(owner.__module__)
            if text := self._by_module[owner.__module__].get(f"{owner.__qualname__}.{attribute}"):
                return text
        return ""


def _read_module(name: str) -> dict[str, str]:
    try:
        module = ast.parse(inspect.getsource(sys.modules[name]))
    except (KeyError, OSError, TypeError, SyntaxError):  # As for a class typed at the prompt.
        return {}
    return dict(_docstrings(module, ""))


def _docstrings(node: ast.AST, prefix: str) -> Iterator[tuple[str, str]]:
    """Those in and below `node`, each with the qualified name of its attribute."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        prefix += f"{node.name}.<locals>."
    elif isinstance(node, ast.ClassDef):
        prefix += f"{node.name}."
        for pair in pairwise(node.body):
            match pair:
                case (
                    ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]),
                    ast.Expr(ast.Constant(str(text))),
                ):
                    yield prefix + name, inspect.cleandoc(text)
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _docstrings(child, prefix)
