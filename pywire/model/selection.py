"""`Selection`: the fields that a caller wants to read, as in `decode(..., only=["node.name"])`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from pywire.errors import SchemaError, shown
from pywire.model.element_names import NAME_PATHS
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.path_access import values_at
from pywire.model.paths import Step, parse_path, path_text
from pywire.model.schema import Schema, schema_of
from pywire.model.storage import clear, held_fields, store_unknown


class Selection:
    """The chosen fields of one message class, with a further `Selection` inside sub-messages."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.fields: dict[Field, Selection | None] = {}
        """For each chosen field, the selection inside it, or `None` if all of it is wanted."""
        self.derived: dict[object, Any] = {}
        """A cache of the lookup tables that decoders build to read only these fields."""

    def add(self, fields: Sequence[Field]) -> None:
        """Select one path, given as its fields from the outermost to the innermost.

        For `node.attr`, this selects `attr`, with everything inside it, in each `node`.
        """
        first, rest = fields[0], fields[1:]
        if not rest:
            self.fields[first] = None
            return
        inner = self.fields.setdefault(first, Selection(first.type.__schema__))
        if inner is not None:  # Otherwise all of `first` is selected already.
            inner.add(rest)


def as_paths(only: str | Iterable[str]) -> tuple[str, ...]:
    """Return the argument `only=`, which is one path or several, as a tuple of paths."""
    if isinstance(only, str) or not isinstance(only, Iterable):
        only = [only]
    paths = tuple(only)
    for path in paths:
        if not isinstance(path, str):
            raise SchemaError(f"expected a path as a string, found {shown(path)}")
    return paths


@lru_cache(64)
def selection_from_paths(cls: type[Message], paths: tuple[str, ...]) -> Selection:
    """Return the `Selection` for paths such as `node.name`. Raise if a path has an index or a key.

    The result is cached, so that decoders can reuse the lookup tables that they store in it.
    """
    selection = Selection(schema_of(cls).checked)
    for path in paths:
        steps = parse_path(cls, path)
        fields = [field for field, _ in steps if field]
        if len(fields) < len(steps):
            raise SchemaError(f"{shown(path)} names no declared field, so it cannot be chosen")
        if any(step.key is not None for step in steps):
            plain = path_text(map(Step, fields))
            raise SchemaError(f"fields are chosen by a path with no brackets; write {plain}")
        selection.add(fields)
    return selection


def selection_for_lookup(cls: type[Message], steps: Sequence[Step]) -> Selection | None:
    """Return the fields that must be decoded to look up a path, which may have indexes and keys.

    Return `None` if the whole message must be decoded.
    """
    selection = Selection(schema_of(cls))
    fields: list[Field] = []
    for field, key in steps:
        if field is None:  # Unknown fields are kept only in a message that is read whole.
            break
        fields.append(field)
        if field.repeated and isinstance(key, str):  # The elements are told apart by their names.
            for first, *_ in NAME_PATHS:
                if name := field.type.__schema__.by_attribute.get(first):
                    selection.add([*fields, name])
    if not fields:
        return None
    selection.add(fields)
    return selection


def keep_only(message: Message, selection: Selection) -> None:
    """Clear every field of a message that is not in `selection`, and its unknown fields too."""
    store_unknown(message, b"")
    for field, _ in held_fields(message):
        if field not in selection.fields:
            clear(message, field)
        elif inner := selection.fields[field]:
            for child in values_at(message, [Step(field)]):
                keep_only(child, inner)
