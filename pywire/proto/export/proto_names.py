"""The shortest names that mean the right thing in a `.proto`."""

from __future__ import annotations

from collections.abc import Iterable

from pywire.model.scalars import SCALARS
from pywire.proto.export.outline import Part
from pywire.schemas.google import EnumValueDescriptorProto, FileDescriptorProto

_STATEMENTS = "enum export extend extensions local message oneof option reserved"
_KEYWORDS = {*SCALARS, *f"{_STATEMENTS} group map optional repeated required stream".split()}
"""The words that the grammar takes for its own where the name of a type may stand."""


class Names:
    """Every name in some files."""

    def __init__(self, files: Iterable[FileDescriptorProto]) -> None:
        self.parts: dict[str, Part] = {}
        self._packages: dict[str, str] = {}
        """For each name that is taken, the package that it is in."""
        for file in files:
            package = scope = file.package or ""
            while scope:
                self._packages[scope] = package
                scope = scope.rpartition(".")[0]
            for part in Part(file, package, ()).walk():
                name = part.name
                if isinstance(part.descriptor, EnumValueDescriptorProto):
                    # As in C++, the members of an enum are its siblings.
                    name = ".".join([*name.split(".")[:-2], part.descriptor.name or ""])
                self.parts[name], self._packages[name] = part, package

    def spell(self, name: str, user: Part, *, from_package: bool = False) -> str:
        """How `user` refers to a full name. What is in another package keeps the whole of it.

        With `from_package`, no more than the package is left out.
        """
        name = name.removeprefix(".")
        package, spellings = self._packages[name], [name]
        if package == self._packages.get(user.name, user.name):
            steps = name.removeprefix(f"{package}.").split(".")
            starts = [0] if from_package else reversed(range(len(steps)))
            spellings[:0] = [".".join(steps[start:]) for start in starts]
        return next((each for each in spellings if self._meaning(each, user) == name), f".{name}")

    def _meaning(self, spelling: str, user: Part) -> str:
        """A name is sought from the inside out, by its first word alone."""
        first, scope = spelling.partition(".")[0], user.name
        if first in _KEYWORDS:
            return ""
        while scope and f"{scope}.{first}" not in self._packages:
            scope = scope.rpartition(".")[0]
        return f"{scope}.{spelling}".removeprefix(".")
