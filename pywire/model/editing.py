"""Functions that inspect or change a message: its oneofs, sub-messages, extensions and defaults.

They are functions and not methods, so that they cannot clash with the name of a field.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from pywire.errors import (
    EncodeError,
    SchemaError,
    no_such_field,
    several_members,
    shown,
    suggestion,
)
from pywire.model.fields import Field, as_list
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.model.storage import blank, held_fields, store, store_unknown


def walk(root: Message) -> Iterator[tuple[Message, Callable[[], str]]]:
    """Yield `root` and every message inside it, each before its own sub-messages.

    Each message comes with a function that returns the message's path. Call that function before
    you take the next message. Raise `EncodeError` if a message contains itself.
    """
    steps: list[tuple[Field, Any]] = []

    def path() -> str:
        return ".".join(field.step(key) for field, key in steps)

    yield root, path
    # A stack: for each message from the root to the current one, its children not yet visited.
    unvisited = {id(root): _children(root)}
    while unvisited:
        innermost = next(reversed(unvisited.values()))
        for field, key, child in innermost:
            steps.append((field, key))
            if id(child) in unvisited:
                raise EncodeError("the message contains itself", path())
            yield child, path
            unvisited[id(child)] = _children(child)
            break  # Go down into the child.
        else:  # No child is left, so go back up.
            unvisited.popitem()
            if steps:
                steps.pop()


def _children(message: Message) -> Iterator[tuple[Field, Any, Message]]:
    """Yield each direct sub-message, after its field and its index or key (`None` if singular)."""
    for field, value in held_fields(message):
        if field.message:
            items: Any = [(None, value)]
            if isinstance(value, dict):
                items = value.items()
            elif field.repeated:
                items = enumerate(as_list(value) or ())
            yield from ((field, key, item) for key, item in items if isinstance(item, Message))


def drop_unknown(message: Message) -> None:
    """Remove the unknown fields of a message and of all messages in it."""
    if not isinstance(message, Message):
        raise EncodeError(f"expected a message, found {shown(message)}")
    for each, _ in walk(message):
        if each.unknown_fields:
            store_unknown(each, b"")


def check_fields(message: Any, cls: type[Message] | None = None) -> None:
    """Raise `EncodeError` unless `message` is a message whose fields hold valid values.

    If `cls` is given, the message must be of that class. The fields of sub-messages are not
    checked.
    """
    if not isinstance(message, cls or Message):
        expected = full_name(cls) if cls else "a message"
        raise EncodeError(f"expected {expected}, found {shown(message)}")
    for field, value in held_fields(message):
        field.elements(value)  # Raises if the value is invalid.


def which_oneof(message: Message, group: str) -> str | None:
    """Return the attribute name of the member that is set in the oneof named `group`, or `None`.

    A oneof is a set of fields of which at most one may be set. Raise `EncodeError` if several are.
    """
    schema = schema_of(type(message))
    if group not in schema.oneofs:
        hint = suggestion(group, list(schema.oneofs))
        raise SchemaError(f"{schema.name} has no oneof {shown(group)}{hint}")
    members = schema.oneofs[group]
    chosen = [field.attribute for field in members if getattr(message, field.attribute) is not None]
    if len(chosen) > 1:
        raise EncodeError(several_members(group, chosen))
    return chosen[0] if chosen else None


def value_or_default(message: Message, name: str) -> Any:
    """Return a field's value, or its default if the field is unset. The message is not changed.

    The default of a sub-message is a new empty message.
    """
    field = _field(message, name)
    value = getattr(message, field.attribute)
    if value is None:
        return blank(field.message) if field.message else field.default
    return value


def ensure(message: Message, name: str) -> Any:
    """Return the sub-message in a field. If it is unset, first set it to an empty message."""
    field = _field(message, name)
    if not (field.message and field.presence):
        raise SchemaError(f"expected a singular sub-message, found {shown(name)}")
    if getattr(message, field.attribute) is None:
        set_field(message, name, blank(field.message))
    return getattr(message, field.attribute)


def set_field(message: Message, name: str, value: Any) -> None:
    """Assign to a field, and clear the other members of its oneof."""
    field = _field(message, name)
    # `setattr` runs the class's own `__setattr__`, if any. `store` then clears the other members.
    setattr(message, field.attribute, value)
    store(message, field, getattr(message, field.attribute))


def _field(message: Message, name: str) -> Field:
    """Return the field with this attribute name, or the extension with this full name."""
    schema = schema_of(type(message))
    field = schema.by_attribute.get(name) or schema.by_name.get(f"[{name}]")
    if field is None:
        raise SchemaError(no_such_field(schema.name, name, schema.by_attribute))
    return field


def get_extension(message: Message, name: str) -> Any:
    """Return the value of the extension with this full name. If unset, it is `None` or `[]`.

    An extension is a field that the `.proto` declares outside its message, in an `extend` block.
    """
    return getattr(message, _extension(message, name).attribute)


def set_extension(message: Message, name: str, value: Any) -> None:
    """Set the extension with this full name. `None` clears it."""
    field = _extension(message, name)
    if value is None and field.repeated:
        value = []
    setattr(message, field.attribute, value)


def _extension(message: Message, name: str) -> Field:
    schema = schema_of(type(message))
    field = schema.by_name.get(f"[{name}]")
    if field is None:
        hint = suggestion(name, [f.extension for f in schema.fields if f.extension])
        raise SchemaError(f"{schema.name} has no extension {shown(name)}{hint}")
    return field
