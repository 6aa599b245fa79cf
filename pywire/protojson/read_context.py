"""The state that is shared by the functions which read one JSON document."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from pywire.errors import PywireError, UnknownNameError, no_such_field
from pywire.model.message import Message
from pywire.wellknown import Types

Pair: TypeAlias = tuple[str, Any]
"""A key and its value. In the tree of `document.parse`, an object is a tuple of these."""


class ReadContext:
    """The options of one call of `from_json` and, after an error, the error's place in the tree."""

    def __init__(self, root: type[Message], ignore_unknown: bool, registry: Types | None) -> None:
        self.root = root
        self.ignore_unknown = ignore_unknown
        self.registry = registry
        self.trail: list[int] = []
        """After an error, the index of the pair or element at each level, innermost first."""
        self.is_key_at_fault = False

    def skips(self, error: PywireError) -> bool:
        """Return whether to drop the value that caused `error` (ProtoJSON, "JSON Options")."""
        return self.ignore_unknown and isinstance(error, UnknownNameError)

    def unknown_key(
        self, owner: str, known: Iterable[str], node: tuple[Pair, ...], pair: Pair
    ) -> None:
        """Raise for the key of `pair`, which the type `owner` lacks, unless it is to be ignored."""
        if not self.ignore_unknown:
            reason = no_such_field(owner, pair[0], known)
            raise self.mark_key(UnknownNameError(reason), node, pair)

    def mark_value(self, node: tuple[Pair, ...], pair: Pair) -> None:
        """Record that the error is in the value of `pair`, which is part of the object `node`."""
        self.trail.append(next(index for index, each in enumerate(node) if each is pair))

    def mark_key(self, error: PywireError, node: tuple[Pair, ...], pair: Pair) -> PywireError:
        """Record that the error is in the key of `pair`, and return `error` to be raised."""
        self.is_key_at_fault = True
        self.mark_value(node, pair)
        return error


Read: TypeAlias = Callable[[Any, int, ReadContext], Any]
"""Takes a node, how many more levels of nesting are allowed, and the context. Returns a value."""
