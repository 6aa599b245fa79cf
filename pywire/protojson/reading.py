"""What the functions that read one JSON document share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from pywire.errors import PywireError, UnknownNameError, no_such_field
from pywire.model.message import Message
from pywire.wellknown import Types

Pair: TypeAlias = tuple[str, Any]
"""A key and its value. In the tree of `document.parse`, an object is a tuple of these."""


class Reading:
    """The options of one call and, once an error is on its way out, where in the tree it lies."""

    def __init__(self, root: type[Message], ignore_unknown: bool, registry: Types | None) -> None:
        self.root = root
        self.ignore_unknown = ignore_unknown
        self.registry = registry
        self.trail: list[int] = []
        """The index of the pair or element at each level, from the inside out."""
        self.is_key_at_fault = False

    def skips(self, error: PywireError) -> bool:
        """Whether to go on without the value at fault (ProtoJSON, "JSON Options")."""
        return self.ignore_unknown and isinstance(error, UnknownNameError)

    def unknown_key(
        self, owner: str, known: Iterable[str], node: tuple[Pair, ...], pair: Pair
    ) -> None:
        """Refuse a key that is not among the `known`, unless such keys are ignored."""
        if not self.ignore_unknown:
            reason = no_such_field(owner, pair[0], known)
            raise self.blame_key(UnknownNameError(reason), node, pair)

    def blame_value(self, node: tuple[Pair, ...], pair: Pair) -> None:
        """Record that the fault lies in the value of this pair of an object."""
        self.trail.append(next(index for index, each in enumerate(node) if each is pair))

    def blame_key(self, error: PywireError, node: tuple[Pair, ...], pair: Pair) -> PywireError:
        """Record that the fault is the key of this pair, and return the error to raise."""
        self.is_key_at_fault = True
        self.blame_value(node, pair)
        return error


Read: TypeAlias = Callable[[Any, int, Reading], Any]
"""From a node, and the number of levels that may lie below it, to a value."""
