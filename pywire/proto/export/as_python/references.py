"""Chooses the expression by which printed code refers to a class or to an imported name.

The expression depends on where it stands, because a name in a class body can hide a name outside.
The parameter `user` is the class whose body contains the expression, or `None` at the top level of
the module.
"""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pywire.model.schema import full_name
from pywire.proto.export.as_python.classes import ClassPlan
from pywire.proto.export.as_python.imports import Imports

_BUILT_IN = {*vars(builtins), "ellipsis", "function"}  # The last two exist only for mypy.


class Reference(NamedTuple):
    """An expression for a class, and whether the class exists yet when that is evaluated."""

    text: str
    exists: bool = True
    deferred: str = ""
    """The code to put after `import_module`, if the class's module is imported on first use.

    An example is `("..orders", __name__).Order`. For other classes, this is empty.
    """


class PackageLayout(NamedTuple):
    """Describes the package that contains the module being printed.

    `module` is that module's dotted name. For the full name of each type in the package, `classes`
    gives the class, and `module_by_type` gives the dotted name of the module that declares the
    class.
    """

    module: str
    classes: Mapping[str, ClassPlan]
    module_by_type: Mapping[str, str]

    def relative_module(self, name: str) -> str:
        """Return the relative name, such as `..shop.order`, of the module that declares `name`."""
        here, there = self.module.split(".")[:-1], self.module_by_type[name].split(".")
        while here and len(there) > 1 and here[0] == there[0]:
            here, there = here[1:], there[1:]
        return "." * (len(here) + 1) + ".".join(there)


class References:
    """Makes the references of one printed module, and records the imports that they need.

    `own` has the classes that the module declares, and `top` has the names at its top level.
    `bundled` has the classes that come with pywire, which are imported and not printed.
    """

    def __init__(
        self,
        own: Sequence[ClassPlan],
        bundled: Mapping[str, type],
        top: set[str],
        package: PackageLayout,
    ) -> None:
        self._classes = {each.schema.name: each for each in own}
        self._package = package
        self._bundled = bundled
        self._hidden: dict[ClassPlan | None, set[str]] = {c: c.names() for c in own}
        self._hidden[None] = set()
        self.imports = Imports(top, top.union(*self._hidden.values()))
        self.defined: set[str] = set()
        """The names of the top-level classes that have been printed completely so far."""
        self.aliases: dict[str, str] = {}
        """Second names for the classes whose own name is hidden where they are used."""

    def imported(self, name: str, user: ClassPlan | None = None) -> str:
        """Return the expression for an imported name, such as `typing.Any`, inside `user`."""
        module, _, name = name.partition(".")
        return self.imports.name(module, name, self._hidden[user])

    def bundled(self, cls: type) -> str:
        """Return the expression for a bundled class itself, and never for a printed subclass."""
        return f"{self.imports.module(cls.__module__.rpartition('.')[0])}.{cls.__qualname__}"

    def printed(self, name: str) -> ClassPlan | None:
        """Return the printed class with this full name, from this module or another.

        Return `None` for a bundled class that is only imported.
        """
        return self._classes.get(name) or self._package.classes.get(name)

    def declared(self, cls: type, user: ClassPlan | None = None, defer: bool = False) -> Reference:
        """Return a reference to the class of a message or an enum, for use inside `user`.

        With `defer`, a class from another printed module is imported only on first use.
        """
        name = full_name(cls)
        target = self.printed(name)
        if target is None:
            return Reference(self.bundled(self._bundled[name]))
        if name not in self._classes:
            module, path = self._package.relative_module(name), ".".join(target.path)
            text = f"{self.imports.sibling(module, defer)}.{path}"
            if defer:
                return Reference(text, exists=False, deferred=f'(".{module}", __name__).{path}')
            return Reference(text)
        if user and target is not user and target.path[: len(user.path)] == user.path:
            return Reference(".".join(target.path[len(user.path) :]))
        first, *rest = target.path
        exists = first in self.defined
        # Use an alias if the body of `user` hides the name. Also use an alias for a class that is
        # named like a built-in and is not declared yet, since mypy would pick the built-in.
        if first in self._hidden[user] or (first in _BUILT_IN and not exists):
            first = self.aliases.setdefault(first, self.imports.unused(f"{first}_class"))
        return Reference(".".join([first, *rest]), exists)
