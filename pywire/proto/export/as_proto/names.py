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

    def shorten(self, name: str, beside: str, kinds: Container[str] = ()) -> str:
        """Return the shortest name that means the full name `name` in the declaration `beside`.

        `beside` and `kinds` are passed to `Scopes.full_name`. A name from another package stays
        whole. If no shorter name means the right declaration, the result has a leading dot.
        """
        name = name.removeprefix(".")
        candidates = []
        if self._scopes.by_name[name].file.descriptor.package == self._package:
            steps = name.removeprefix(f"{self._package}.").split(".")
            candidates = [".".join(steps[start:]) for start in reversed(range(len(steps)))]
        for each in [*candidates, name]:
            is_name = each.partition(".")[0] not in _KEYWORDS
            if is_name and self._scopes.full_name(each, beside, kinds=kinds) == name:
                return each
        return f".{name}"
