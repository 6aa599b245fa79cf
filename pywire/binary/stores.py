"""How the decoder puts a value into a message: it sets a field, appends, or switches a oneof.

A store is a function that is called as `store(message, attribute, value)`. For an ordinary field,
the store is just `setattr`. This module makes the stores for lists and oneofs.

Those stores must know whether the list exists yet, or whether a member of the oneof is set. Looking
in the message's `__dict__` would make Python create that dict, which is slow. So each list, map and
oneof of a class is given one bit. The message's attribute `DECODED` (`__decoded__`) is an integer,
in which that bit is set when the first value arrives.

In every function here, `put` sets an attribute without running a `__setattr__` of the user's.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.model.fields import Field
from pywire.model.storage import DECODED, RECEIVED, Setter, clear, held, held_fields, store

GetContainer: TypeAlias = Callable[[Any, Any], Any]
"""`container(message, new)` returns a field's list or dict. If there is none, `new` becomes it."""


def container_of(field: Field, bit: int, put: Setter) -> GetContainer:
    """Return the function that finds, or starts, a message's list or dict for `field`.

    A list or a map may arrive in several parts, which are joined in order ("Repeated Elements").
    """
    attribute = field.attribute

    def container(message: Any, new: Any) -> Any:
        arrived = message.__decoded__
        if arrived & bit:  # The field has come before.
            return getattr(message, attribute)
        put(message, attribute, new)
        put(message, DECODED, arrived | bit)
        return new

    return container


def list_store(bit: int, put: Setter) -> Setter:
    """Return the store for a list whose elements arrive one by one."""

    def append(message: Any, attribute: str, value: Any) -> None:
        arrived = message.__decoded__
        if arrived & bit:  # The list has an element already.
            getattr(message, attribute).append(value)
        else:
            put(message, attribute, [value])
            put(message, DECODED, arrived | bit)

    return append


def oneof_store(field: Field, bit: int, put: Setter) -> Setter:
    """Return the store for a member of a oneof, which unsets the others ("Last One Wins")."""

    def choose(message: Any, attribute: str, value: Any) -> None:
        arrived = message.__decoded__
        if arrived & bit:  # A member of this oneof has come before.
            _unset_earlier_member(message, field)
        else:
            put(message, DECODED, arrived | bit)
        put(message, attribute, value)

    return choose


def _unset_earlier_member(message: Any, field: Field) -> None:
    """Unset the member that is set in the oneof of `field`, unless it is `field` itself.

    That member is set to `None` and not deleted, so that `merge` can tell that it was in the data.
    A member that an earlier call set to `None` is deleted now. So at most one member of the oneof
    is stored as `None`.
    """
    if held(message, field) is not None:
        return
    for member, value in held_fields(message):
        if member.oneof != field.oneof:
            continue
        if value is None:
            clear(message, member)
        else:
            store(message, member, None)


def keep_unknown(message: Any, fields: bytes) -> None:
    """Append encoded fields, with their tags, to the unknown fields of a message."""
    kept = getattr(message, RECEIVED, b"")
    if type(kept) is bytearray:
        kept += fields
    elif kept:  # The second addition switches to a `bytearray`, so that later ones copy less.
        object.__setattr__(message, RECEIVED, bytearray(kept) + fields)
    else:
        object.__setattr__(message, RECEIVED, fields)
