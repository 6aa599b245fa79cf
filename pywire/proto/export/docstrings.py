"""Reads the docstrings of classes, fields and enum members, to export them as comments."""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Iterator
from itertools import pairwise


def class_docstring(cls: type) -> str:
    """Return the docstring of a class, or "" if `dataclass` or `enum` made the docstring up."""
    text = vars(cls).get("__doc__") or ""
    from_dataclass = text.startswith(f"{cls.__name__}(") and "unknown_fields" in text
    if from_dataclass or text in (cls.__name__, "An enumeration."):
        return ""
    return inspect.cleandoc(text)


class AttributeDocstrings:
    """Finds the docstrings of attributes, which are the strings that follow assignments.

    Python does not keep those strings at run time, so they are read from the module's source.
    """

    def __init__(self) -> None:
        self._by_module: dict[str, dict[str, str]] = {}

    def find(self, cls: type, attribute: str) -> str:
        """Return the docstring of a field or member, or "" if it has none or there is no source."""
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
    """Yield the qualified name and the docstring of each class attribute in or below `node`."""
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
