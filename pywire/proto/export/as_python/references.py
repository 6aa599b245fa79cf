"""How one place in a Python module refers to a class or an import, where names may hide others.

`user` is the class whose body the reference stands in, or `None` at the top of the module.
"""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from typing import NamedTuple

from pywire.model.schema import full_name
from pywire.proto.export.as_python.classes import Class
from pywire.proto.export.as_python.names import Imports

_BUILT_IN = {*vars(builtins), "ellipsis", "function"}  # The last two exist only for mypy.


class Reference(NamedTuple):
    """An expression for a class, and whether the class exists yet when that is evaluated."""

    text: str
    exists: bool = True


class References:
    """`classes` are declared and `bundled` are imported. `top` has the module's own names."""

    def __init__(
        self, classes: Mapping[str, Class], bundled: Mapping[str, type], top: set[str]
    ) -> None:
        self._classes = classes
        self._bundled = bundled
        self._hidden: dict[Class | None, set[str]] = {c: c.names() for c in classes.values()}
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

    def declared(self, cls: type, user: Class | None = None) -> Reference:
        """The module's class for a message or an enum."""
        target = self._classes.get(full_name(cls))
        if target is None:
            return Reference(self.bundled(self._bundled[full_name(cls)]))
        if user and target is not user and target.path[: len(user.path)] == user.path:
            return Reference(".".join(target.path[len(user.path) :]))
        first, *rest = target.path
        exists = first in self.defined
        # Until a class has been declared, mypy takes its name for the built-in one.
        if first in self._hidden[user] or (first in _BUILT_IN and not exists):
            first = self.aliases.setdefault(first, self.imports.unused(f"{first}_class"))
        return Reference(".".join([first, *rest]), exists)
