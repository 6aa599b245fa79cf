"""Shortens full names for printing: inside the package `shop`, `.shop.Order` becomes `Order`."""

from __future__ import annotations

from collections.abc import Container

from pywire.model.scalars import SCALARS
from pywire.proto.linking.scopes import Scopes

_STATEMENTS = "enum export extend extensions local message oneof option reserved"
_KEYWORDS = {*SCALARS, *f"{_STATEMENTS} group map optional repeated required stream".split()}
"""The words that a parser would read as keywords at the start of a type's name."""


class NameShortener:
    """Shortens full names for the files of one package."""

    def __init__(self, scopes: Scopes, package: str | None) -> None:
        self._scopes = scopes
        self._package = package

    def shorten(self, name: str, written_in: str, kinds: Container[str] = ()) -> str:
        """Return the shortest way to write the full name `name` so that it still means the same.

        `written_in` is the full name of the declaration, such as a field, in which the result will
        be written. Each shorter form is tested by looking it up from there with `Scopes.full_name`,
        which is also given `kinds`. A name from another package is not shortened. If even the whole
        name would be misread, the result has a leading dot, which makes the name absolute.
        """
        name = name.removeprefix(".")
        candidates = []
        if self._scopes.by_name[name].file.descriptor.package == self._package:
            steps = name.removeprefix(f"{self._package}.").split(".")
            candidates = [".".join(steps[start:]) for start in reversed(range(len(steps)))]
        for each in [*candidates, name]:
            is_name = each.partition(".")[0] not in _KEYWORDS
            if is_name and self._scopes.full_name(each, written_in, kinds=kinds) == name:
                return each
        return f".{name}"
