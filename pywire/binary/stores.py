"""What a value does to the message that it is read into: it replaces, is appended, or displaces.

A store is called as `store(message, attribute, value)`, so the plainest one is `setattr` itself.

A list must know whether it exists yet, and a oneof whether it has a member. Asking the message
would make its `__dict__`, which is slow. So each list, map and oneof of a class has a bit, and a
message keeps the bits of those that have begun in its `DECODED` attribute.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.model.fields import Field
from pywire.model.storage import DECODED, RECEIVED, Setter, held_fields, stored

Container: TypeAlias = Callable[[Any, Any], Any]
"""`container(message, new)` returns a field's list or dict.

A field with none yet is given `new`.
"""


def container_of(field: Field, bit: int, put: Setter) -> Container:
    """All that arrives for a list or a map adds up, in order ("Repeated Elements")."""
    attribute = field.attribute

    def container(message: Any, new: Any) -> Any:
        begun = message.__decoded__
        if begun & bit:  # The field has come before.
            return getattr(message, attribute)
        put(message, attribute, new)
        put(message, DECODED, begun | bit)
        return new

    return container


def appending(bit: int, put: Setter) -> Setter:
    """The store for a list whose elements arrive one by one."""

    def append(message: Any, attribute: str, value: Any) -> None:
        begun = message.__decoded__
        if begun & bit:  # The list has an element already.
            getattr(message, attribute).append(value)
        else:
            put(message, attribute, [value])
            put(message, DECODED, begun | bit)

    return append


def choosing(field: Field, bit: int, put: Setter) -> Setter:
    """The store for a member of a oneof. The last member to arrive wins ("Last One Wins")."""

    def choose(message: Any, attribute: str, value: Any) -> None:
        begun = message.__decoded__
        if begun & bit:  # A member of this oneof has come before.
            _displace(message, field)
        else:
            put(message, DECODED, begun | bit)
        put(message, attribute, value)

    return choose


def _displace(message: Any, field: Field) -> None:
    """Clear the member that is set. It stays as `None`, which tells `merge` that it had come."""
    values = stored(message)
    if values.get(field.attribute) is None:
        for member, value in held_fields(message):
            if member.oneof == field.oneof and value is None:
                del values[member.attribute]
            elif member.oneof == field.oneof:
                values[member.attribute] = None


def keep_unknown(message: Any, fields: bytes) -> None:
    """Add whole fields, tags and all, to those that the schema has no place for."""
    kept = getattr(message, RECEIVED, b"")
    if type(kept) is bytearray:
        kept += fields
    else:
        object.__setattr__(message, RECEIVED, bytearray(kept) + fields if kept else fields)
