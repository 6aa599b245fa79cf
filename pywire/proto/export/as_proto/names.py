"""The shortest names that mean the right thing in a `.proto`."""

from __future__ import annotations

from collections.abc import Container

from pywire.model.scalars import SCALARS
from pywire.proto.linking.scopes import Scopes

_STATEMENTS = "enum export extend extensions local message oneof option reserved"
_KEYWORDS = {*SCALARS, *f"{_STATEMENTS} group map optional repeated required stream".split()}
"""The words that the grammar takes for its own where the name of a type may stand."""


class NameShortener:
    """Spells full names for the files of one package."""

    def __init__(self, scopes: Scopes, package: str | None) -> None:
        self._scopes = scopes
        self._package = package

    def shorten(self, name: str, beside: str, kinds: Container[str] = ()) -> str:
        """How to say a full name, with `beside` and `kinds` as `Scopes.full_name` takes them.

        What is in another package keeps the whole of its name.
        """
        name = name.removeprefix(".")
        spellings = [name]
        if self._scopes.by_name[name].file.descriptor.package == self._package:
            steps = name.removeprefix(f"{self._package}.").split(".")
            spellings[:0] = [".".join(steps[start:]) for start in reversed(range(len(steps)))]
        for each in spellings:
            is_name = each.partition(".")[0] not in _KEYWORDS
            if is_name and self._scopes.full_name(each, beside, kinds=kinds) == name:
                return each
        return f".{name}"
