"""Operations on whole messages that involve no format."""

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
from pywire.model.storage import blank, held_fields, store, store_unknown, stored


def walk(root: Message) -> Iterator[tuple[Message, Callable[[], str]]]:
    """Every message from `root` down, with a function that gives its path at that moment."""
    trail: list[tuple[Field, Any]] = []

    def path() -> str:
        return ".".join(field.step(key) for field, key in trail)

    yield root, path
    open_messages = {id(root): _children(root)}
    while open_messages:
        for field, key, child in next(reversed(open_messages.values())):
            trail.append((field, key))
            if id(child) in open_messages:
                raise EncodeError("the message contains itself", path())
            yield child, path
            open_messages[id(child)] = _children(child)
            break
        else:
            open_messages.popitem()
            del trail[-1:]


def _children(message: Message) -> Iterator[tuple[Field, Any, Message]]:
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
    """Raise unless this is a message, of `cls` if given, whose own values are sound."""
    if not isinstance(message, cls or Message):
        raise EncodeError(
            f"expected {full_name(cls) if cls else 'a message'}, found {shown(message)}"
        )
    for field, value in held_fields(message):
        field.elements(value)


def which_oneof(message: Message, group: str) -> str | None:
    """The attribute of the member of a oneof that is set, or `None`."""
    schema = schema_of(type(message))
    if group not in schema.oneofs:
        hint = suggestion(group, list(schema.oneofs))
        raise SchemaError(f"{schema.name} has no oneof {shown(group)}{hint}")
    values = stored(message)
    chosen = [f.attribute for f in schema.oneofs[group] if values.get(f.attribute) is not None]
    if len(chosen) > 1:
        raise EncodeError(several_members(group, chosen))
    return chosen[0] if chosen else None


def value_or_default(message: Message, name: str) -> Any:
    """A field's value or, if it is unset, its default: for a sub-message, a new empty one."""
    field = _field(message, name)
    value = getattr(message, field.attribute)
    if value is None:
        return blank(field.message) if field.message else field.default
    return value


def ensure(message: Message, name: str) -> Any:
    """A sub-message, which is first set to an empty one if it is unset."""
    field = _field(message, name)
    if not (field.message and field.presence):
        raise SchemaError(f"expected a singular sub-message, found {shown(name)}")
    if getattr(message, field.attribute) is None:
        set_field(message, name, blank(field.message))
    return getattr(message, field.attribute)


def set_field(message: Message, name: str, value: Any) -> None:
    """Assign to a field, and clear the other members of its oneof."""
    field = _field(message, name)
    setattr(message, field.attribute, value)
    store(message, field, getattr(message, field.attribute))


def _field(message: Message, name: str) -> Field:
    """A field by its attribute, or an extension by its full name."""
    schema = schema_of(type(message))
    field = schema.by_attribute.get(name) or schema.by_name.get(f"[{name}]")
    if field is None:
        raise SchemaError(no_such_field(schema.name, name, schema.by_attribute))
    return field


def get_extension(message: Message, name: str) -> Any:
    """The value of the extension with this full name: `None`, or an empty list, if it is unset."""
    return getattr(message, _extension(message, name).attribute)


def set_extension(message: Message, name: str, value: Any) -> None:
    """Set the extension with this full name. `None` clears it."""
    field = _extension(message, name)
    setattr(message, field.attribute, [] if value is None and field.repeated else value)


def _extension(message: Message, name: str) -> Field:
    schema = schema_of(type(message))
    field = schema.by_name.get(f"[{name}]")
    if field is None:
        hint = suggestion(name, [f.extension for f in schema.fields if f.extension])
        raise SchemaError(f"{schema.name} has no extension {shown(name)}{hint}")
    return field
