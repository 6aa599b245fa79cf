"""Writes the imports of a printed module, avoiding clashes with the names in the schema."""

from __future__ import annotations

import builtins
import sys
from collections import defaultdict
from collections.abc import Container, Iterator

from pywire.proto.export.as_python.layout import bracketed, indented, joined
from pywire.proto.parsing.implied_parts import TYPES

FUTURE = "annotations"
"""The name that every module takes from `__future__`."""

_USED_BY_PRINTER = {
    *vars(builtins),
    *(name.upper() for name in TYPES),
    *["Enum", "Message", "Method", "Service", "enum_value"],
    *["field", "mapping", "optional", "repeated"],
    *["abc", "builtins", "dataclasses", "google", "importlib", "pywire", "tensorflow", "typing"],
    *["Any", "Protocol", "TYPE_CHECKING", "abstractmethod", "cast", "dataclass", "import_module"],
    *["calls", "channel", "self"],
}
"""The names that printed code may use. Another module of the package is not imported under these.

For example, the module for `field.proto` is imported as `field_module`.
"""


class Imports:
    """Gives the expression for each imported name, and collects the import statements needed.

    `top` has the names that the printed module defines at its top level. `everywhere` has those
    names, and also the names that are defined inside any of its classes.
    """

    def __init__(self, top: Container[str], everywhere: Container[str]) -> None:
        self._top = top
        self._everywhere = everywhere
        self._members: dict[str, set[str]] = defaultdict(set)
        self._modules: dict[str, str] = {}
        self.siblings: dict[str, str] = {}
        """For each module of the same package, by its relative name, the name that it has here."""
        self._needed_at_once: set[str] = set()

    def name(self, module: str, name: str, hidden: Container[str] = ()) -> str:
        """Return the expression for `name` from `module`, and record the import.

        `hidden` has the names that the enclosing class body defines. If the schema uses `name`
        there or at the top level, the result is qualified: `pywire.field` in place of `field`.
        """
        if name in hidden or name in self._top:
            return f"{self.module(module)}.{name}"
        if module != "builtins":
            self._members[module].add(name)
        return name

    def module(self, module: str) -> str:
        """Record an import of the whole `module`, and return the name to import it under.

        Underscores are added to that name if the printed code already defines the name.
        """
        return self._modules.setdefault(module, self.unused(module.rpartition(".")[2]))

    def sibling(self, module: str, is_deferred: bool) -> str:
        """Record an import of another module of the printed package, and return its local name.

        `module` is a relative name such as `..shop.order`. If `is_deferred` is true in every call
        for a module, the import is put under `if TYPE_CHECKING:`.
        """
        if module not in self.siblings:
            alias = module.rpartition(".")[2]
            if alias.rstrip("_") in _USED_BY_PRINTER:
                alias += "_module"
            while alias in self._everywhere or alias in self.siblings.values():
                alias += "_"
            self.siblings[module] = alias
        if not is_deferred:
            self._needed_at_once.add(module)
        return self.siblings[module]

    def unused(self, name: str) -> str:
        """Return `name`, with underscores added until the schema has no such name."""
        while name in self._everywhere:
            name += "_"
        return name

    def lines(self) -> list[str]:
        """Return the import statements, in the order that isort gives them."""
        at_once = self._sibling_lines(self._needed_at_once)
        deferred = self._sibling_lines(self.siblings.keys() - self._needed_at_once)
        if deferred:
            deferred = [f"if {self.name('typing', 'TYPE_CHECKING')}:", *indented(deferred)]
        sections: dict[bool, list[str]] = {True: [], False: []}
        for module, lines in self._statements():
            sections[module in sys.stdlib_module_names] += lines
        return joined(
            [[f"from __future__ import {FUTURE}"], *sections.values(), at_once, deferred], 1
        )

    def _sibling_lines(self, modules: set[str]) -> list[str]:
        lines = []
        for module in sorted(modules):
            dotted = module.lstrip(".")
            package, _, name = dotted.rpartition(".")
            dots = module.removesuffix(dotted)
            lines += _from_import(dots + package, [_aliased(name, self.siblings[module])], 1)
        return lines

    def _statements(self) -> Iterator[tuple[str, list[str]]]:
        """Yield the module's name and the lines of each import from outside the printed package."""
        members = {module: set(names) for module, names in self._members.items()}
        for module, alias in sorted(self._modules.items()):
            package, _, name = module.rpartition(".")
            item = _aliased(name, alias)
            if package:
                members.setdefault(package, set()).add(item)
            else:
                yield module, [f"import {item}"]
        for module, names in sorted(members.items()):
            # Constants come first, then classes, then functions.
            ordered = sorted(names, key=lambda name: (not name.isupper(), name))
            yield module, _from_import(module, ordered, 0)


def _from_import(module: str, items: list[str], depth: int) -> list[str]:
    """Return the lines of `from module import items`, with parentheses only if it needs several."""
    lines = bracketed(f"from {module} import (", items, ")", depth)
    return lines if len(lines) > 1 else [f"from {module} import {', '.join(items)}"]


def _aliased(name: str, alias: str) -> str:
    return name if alias == name else f"{name} as {alias}"
