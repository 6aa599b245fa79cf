"""How an instance holds its fields. No other module looks at a message's `__dict__`.

- An instance holds only what was set or read. An unset scalar is found on the class, and a list or
  dict is made when it is first asked for. So a message is as small as its content.
- Python keeps attributes in the order in which they were set. For a message that was decoded, that
  is the order of the wire, and the attribute `DECODED` says so.
- Unknown fields that the decoder met are under `RECEIVED`. They are known to be sound, so a writer
  copies them. Whatever a program assigns to `unknown_fields` takes their place, and is checked.
- CPython makes an object's `__dict__` only when asked for it, and that doubles the work of the
  garbage collector. So readers store with `setter`, and leave `stored` to writers.
"""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from pywire.model.fields import Field
    from pywire.model.message import Message

UNKNOWN = "unknown_fields"
DECODED = "__decoded__"
RECEIVED = "__received__"

Setter: TypeAlias = Callable[[Any, str, Any], None]

blank = object.__new__
"""`blank(cls)` is a message with nothing set. No user code runs."""

stored: Callable[[Any], dict[str, Any]] = attrgetter("__dict__")
"""`stored(message)` is its own dict from attributes to values. Not every key is a field."""


def setter(cls: type) -> Setter:
    """`setattr`, or what does the same without running the class's own `__setattr__`."""
    hook: object = cls.__setattr__
    return setattr if hook is object.__setattr__ else object.__setattr__


def held(message: Message, field: Field) -> Any:
    """The value of a field, without making the list or dict of one that is unset."""
    if field.repeated or field.entry:
        return stored(message).get(field.attribute, {} if field.entry else [])
    return getattr(message, field.attribute)


def held_fields(message: Message) -> list[tuple[Field, Any]]:
    """Each field that was set or read, with its value, which may be `None`, zero or empty."""
    fields = message.__schema__.by_attribute
    # A copy, since a read in another thread may add an empty list.
    values = stored(message).copy()
    return [(fields[name], value) for name, value in values.items() if name in fields]


def store(message: Message, field: Field, value: Any) -> None:
    """Set a field, and clear the other members of its oneof. No user code runs."""
    values = stored(message)
    if field.oneof and value is not None:
        for other, _ in held_fields(message):
            if other.oneof == field.oneof and other.attribute != field.attribute:
                del values[other.attribute]
    values[field.attribute] = value


def store_all(message: Message, values: dict[str, Any]) -> None:
    """Set attributes by name. No user code runs."""
    own = stored(message)
    # `update` on an empty dict would stop the class's instances from sharing their keys.
    for name, value in values.items():
        own[name] = value


def clear(message: Message, field: Field) -> None:
    """Unset a field."""
    stored(message).pop(field.attribute, None)


def store_unknown(message: Message, fields: bytes) -> None:
    """Replace the unknown fields. No user code runs."""
    values = stored(message)
    values.pop(RECEIVED, None)
    values[UNKNOWN] = fields


def state_of(message: Message) -> dict[str, Any]:
    """The attributes for a pickle. Its reader may have a newer schema, so nothing is trusted."""
    state = stored(message).copy()
    if RECEIVED in state:
        state.setdefault(UNKNOWN, bytes(state.pop(RECEIVED)))
    return state


class MadeOnFirstRead:
    """Stands on the class for a list or a dict, until the instance has its own."""

    def __init__(self, attribute: str, factory: Callable[[], object]) -> None:
        self.attribute = attribute
        self.factory = factory

    def __get__(self, message: object, owner: object = None) -> object:
        if message is None:
            return self
        # With `setdefault`, two threads that read at once get the same list.
        return message.__dict__.setdefault(self.attribute, self.factory())


class ReceivedFields:
    """Stands on the class for `unknown_fields`, until a program assigns to that."""

    def __get__(self, message: object, owner: object = None) -> Any:
        return bytes(getattr(message, RECEIVED, b""))
