"""Names for a Python module that declares a schema, whatever the schema's own names are."""

from __future__ import annotations

import keyword
import sys
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator

from pywire.proto.export.as_python.layout import bracketed, joined

FUTURE = "annotations"
"""The name that every module takes from `__future__`."""


def is_plain(name: str) -> bool:
    """Whether a class body takes a name as it stands. It would rename `__x`, or act on it."""
    return not (keyword.iskeyword(name) or name.startswith("__") or name == "unknown_fields")


def is_plain_member(name: str) -> bool:
    """The same for the body of an enum, whose members are integers with a name and a value."""
    special = name.startswith("_") or name in ("name", "value") or hasattr(int, name)
    return is_plain(name) and not special


def spellings(
    names: Iterable[str], is_usable: Callable[[str], bool] = is_plain, taken: Iterable[str] = ()
) -> list[str]:
    """A different identifier for each name: the name itself, or that with underscores added."""
    names, used, found = list(names), set(taken), []
    wanted = set(names)
    for name in names:
        spelling = name if is_usable(name) or not name.startswith("_") else f"x{name}"
        while (
            not is_usable(spelling) or spelling in used or (spelling != name and spelling in wanted)
        ):
            spelling += "_"
        used.add(spelling)
        found.append(spelling)
    return found


class Imports:
    """Spells what a module takes from others, and writes the imports that this needs.

    `top` has the names of the module's own classes, and `everywhere` all names in any of them.
    """

    def __init__(self, top: Container[str], everywhere: Container[str]) -> None:
        self._top = top
        self._everywhere = everywhere
        self._members: dict[str, set[str]] = defaultdict(set)
        self._modules: dict[str, str] = {}

    def name(self, module: str, name: str, hidden: Container[str] = ()) -> str:
        """How to say `name` of `module` in a class body, whose own names are `hidden`."""
        if name in hidden or name in self._top:
            return f"{self.module(module)}.{name}"
        if module != "builtins":
            self._members[module].add(name)
        return name

    def module(self, module: str) -> str:
        """The name of a module itself, which nothing hides."""
        return self._modules.setdefault(module, self.unused(module.rpartition(".")[2]))

    def unused(self, name: str) -> str:
        """`name`, with underscores added until the schema has no such name."""
        while name in self._everywhere:
            name += "_"
        return name

    def lines(self) -> list[str]:
        """The import statements, sorted as isort has it."""
        sections: dict[bool, list[str]] = {True: [], False: []}
        for module, lines in self._statements():
            sections[module in sys.stdlib_module_names] += lines
        return joined([[f"from __future__ import {FUTURE}"], *sections.values()], 1)

    def _statements(self) -> Iterator[tuple[str, list[str]]]:
        members = {module: set(names) for module, names in self._members.items()}
        for module, alias in sorted(self._modules.items()):
            package, _, name = module.rpartition(".")
            spelling = name if alias == name else f"{name} as {alias}"
            if package:
                members.setdefault(package, set()).add(spelling)
            else:
                yield module, [f"import {spelling}"]
        for module, names in sorted(members.items()):
            # Constants come first, then classes, then functions.
            ordered = sorted(names, key=lambda name: (not name.isupper(), name))
            lines = bracketed(f"from {module} import (", ordered, ")", 0)
            yield module, lines if lines[1:] else [f"from {module} import {', '.join(ordered)}"]
