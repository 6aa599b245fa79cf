"""How a message holds the values of its fields. Only this module names a message's `__dict__`.

- A message has attributes only for the fields that were set. Reading an unset singular field finds
  a default on the class. Reading an unset list or map creates an empty one in the message. So a
  message with many unset fields stays small.
- Python keeps attributes in the order in which they were set. In a decoded message, that is the
  order of the fields in the data. The decoder marks such a message with the attribute `DECODED`, so
  that `encode` keeps the order. `binary/stores.py` explains the value of that attribute.
- The decoder puts unknown fields in the attribute `RECEIVED`. They are known to be well formed, so
  a writer just copies them. If a program assigns to `unknown_fields`, that value is used instead,
  and a writer checks it.
- CPython creates an object's `__dict__` only when some code asks for it, and the dict doubles the
  work of the garbage collector. So readers set attributes with `setter`, and avoid `stored`.

Other modules use the functions here, such as `held`, `held_fields` and `store`. The exception is
the loop that writes a message, where a function call for each field would be too slow. That loop
reads the dict itself, through `stored`. Only these modules may use `stored`, and a test checks it:

- `model/writing.py`, which uses the keys of the dict to list the fields that the loop will write.
- `binary/writer.py`, `text/writer.py`, `protojson/writer.py` and `dicts/writer.py`, which run it.
- `binary/merging.py`, which runs the same loop to copy a message.
- `tables/irregular.py`, which has its own loop to write records again for a table.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    from pywire.model.fields import Field
    from pywire.model.message import Message

M = TypeVar("M", bound="Message")

UNKNOWN = "unknown_fields"
DECODED = "__decoded__"
RECEIVED = "__received__"

Setter: TypeAlias = Callable[[Any, str, Any], None]
"""A function that is called as `setattr` is: with a message, an attribute and a value."""

blank = object.__new__
"""`blank(cls)` returns a message with no field set, without calling `__init__`."""

stored: Callable[[Any], dict[str, Any]] = attrgetter("__dict__")
"""`stored(message)` returns the message's `__dict__`, not a copy. Some keys are not fields."""


def setter(cls: type) -> Setter:
    """Return the fastest `Setter` for `cls` that does not run a `__setattr__` of the user's."""
    hook: object = cls.__setattr__
    return setattr if hook is object.__setattr__ else object.__setattr__


def held(message: Message, field: Field) -> Any:
    """Return the value of a field. An unset list or map gives an empty one, which is not stored."""
    if field.repeated or field.entry:
        return stored(message).get(field.attribute, {} if field.entry else [])
    return getattr(message, field.attribute)


def held_fields(message: Message) -> list[tuple[Field, Any]]:
    """Return each field that the message has an attribute for, with the field's value.

    The value may be `None`, zero or empty.
    """
    fields = message.__schema__.by_attribute
    # A copy, since a read in another thread may add an empty list.
    values = stored(message).copy()
    return [(fields[name], value) for name, value in values.items() if name in fields]


def held_in_either(left: Message, right: Message) -> Collection[str]:
    """Return the names of the attributes that either message has. Some may not be fields.

    Any other field is unset in both messages, so a comparison can skip it.
    """
    return {**stored(left), **stored(right)}


def store(message: Message, field: Field, value: Any) -> None:
    """Set a field, and clear the other members of its oneof. `__setattr__` is not called."""
    values = stored(message)
    if field.oneof and value is not None:
        for other, _ in held_fields(message):
            if other.oneof == field.oneof and other.attribute != field.attribute:
                del values[other.attribute]
    values[field.attribute] = value


def store_all(message: Message, values: dict[str, Any]) -> None:
    """Set an attribute for each key of `values`. `__setattr__` is not called."""
    own = stored(message)
    # CPython saves memory by sharing the keys of a class's instances. `update` would undo that.
    for name, value in values.items():
        own[name] = value


def clear(message: Message, field: Field) -> None:
    """Unset a field."""
    stored(message).pop(field.attribute, None)


def store_unknown(message: Message, fields: bytes) -> None:
    """Replace the unknown fields. `__setattr__` is not called."""
    values = stored(message)
    values.pop(RECEIVED, None)
    values[UNKNOWN] = fields


def shallow_copy(message: M) -> M:
    """Return a copy that has its own lists and dicts, but shares the sub-messages."""
    copy = blank(type(message))
    store_all(copy, stored(message).copy())
    for field, value in held_fields(copy):
        if isinstance(value, (list, dict)):
            stored(copy)[field.attribute] = value.copy()
    return copy


def state_of(message: Message) -> dict[str, Any]:
    """Return the attributes to put in a pickle.

    The pickle may be loaded with a newer schema that declares some of the unknown fields. So those
    are saved as if a program had assigned them, which makes a writer check them again.
    """
    state = stored(message).copy()
    if RECEIVED in state:
        state.setdefault(UNKNOWN, bytes(state.pop(RECEIVED)))
    return state


class MadeOnFirstRead:
    """The class attribute for a list field or a map field.

    When a program reads the field while it is unset, this stores a new empty list or dict in the
    message, and returns that list or dict.
    """

    def __init__(self, attribute: str, factory: Callable[[], object]) -> None:
        self.attribute = attribute
        self.factory = factory

    def __get__(self, message: object, owner: object = None) -> object:
        if message is None:
            return self
        # With `setdefault`, two threads that read at once get the same list.
        return message.__dict__.setdefault(self.attribute, self.factory())


class ReceivedFields:
    """The class attribute `unknown_fields`. It gives the unknown fields that the decoder kept.

    Assigning to a message's `unknown_fields` creates an instance attribute, which hides this one.
    """

    def __get__(self, message: object, owner: object = None) -> Any:
        return bytes(getattr(message, RECEIVED, b""))
