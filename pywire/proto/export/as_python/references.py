"""How one place in a Python module refers to a class or an import, where names may hide others.

`user` is the class whose body the reference stands in, or `None` at the top of the module.
"""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pywire.model.schema import full_name
from pywire.proto.export.as_python.classes import Class
from pywire.proto.export.as_python.imports import Imports

_BUILT_IN = {*vars(builtins), "ellipsis", "function"}  # The last two exist only for mypy.


class Reference(NamedTuple):
    """An expression for a class, and whether the class exists yet when that is evaluated."""

    text: str
    exists: bool = True
    deferred: str = ""
    """If the module of the class is imported on first use, the text to follow `import_module`."""


class Elsewhere(NamedTuple):
    """The package around a module: the module's dotted name, all classes, and their modules."""

    module: str
    classes: Mapping[str, Class]
    homes: Mapping[str, str]

    def relative_home(self, name: str) -> str:
        """The module of a class as a relative import has it, such as `..shop.order`."""
        here, there = self.module.split(".")[:-1], self.homes[name].split(".")
        while here and len(there) > 1 and here[0] == there[0]:
            here, there = here[1:], there[1:]
        return "." * (len(here) + 1) + ".".join(there)


class References:
    """`own` are the module's classes, and `top` has its names. `bundled` are imported."""

    def __init__(
        self, own: Sequence[Class], bundled: Mapping[str, type], top: set[str], elsewhere: Elsewhere
    ) -> None:
        self._classes = {each.schema.name: each for each in own}
        self._elsewhere = elsewhere
        self._bundled = bundled
        self._hidden: dict[Class | None, set[str]] = {c: c.names() for c in own}
        self._hidden[None] = set()
        self.imports = Imports(top, top.union(*self._hidden.values()))
        self.defined: set[str] = set()
        """The classes at the top whose statements have ended."""
        self.aliases: dict[str, str] = {}
        """Second names for the classes whose own name is hidden where they are used."""

    def imported(self, name: str, user: Class | None = None) -> str:
        """Something of another module, given as `module.name`."""
        module, _, name = name.partition(".")
        return self.imports.name(module, name, self._hidden[user])

    def bundled(self, cls: type) -> str:
        """A bundled class, even if the module has a subclass of it."""
        return f"{self.imports.module(cls.__module__.rpartition('.')[0])}.{cls.__qualname__}"

    def printed(self, name: str) -> Class | None:
        """The class with this full name, in this module or another, unless it is a bundled one."""
        return self._classes.get(name) or self._elsewhere.classes.get(name)

    def declared(self, cls: type, user: Class | None = None, defer: bool = False) -> Reference:
        """The class for a message or an enum. With `defer`, another module is not imported yet."""
        name = full_name(cls)
        target = self.printed(name)
        if target is None:
            return Reference(self.bundled(self._bundled[name]))
        if name not in self._classes:
            module, path = self._elsewhere.relative_home(name), ".".join(target.path)
            text = f"{self.imports.sibling(module, defer)}.{path}"
            return Reference(text, not defer, f'(".{module}", __name__).{path}' if defer else "")
        if user and target is not user and target.path[: len(user.path)] == user.path:
            return Reference(".".join(target.path[len(user.path) :]))
        first, *rest = target.path
        exists = first in self.defined
        # Until a class has been declared, mypy takes its name for the built-in one.
        if first in self._hidden[user] or (first in _BUILT_IN and not exists):
            first = self.aliases.setdefault(first, self.imports.unused(f"{first}_class"))
        return Reference(".".join([first, *rest]), exists)
