"""Operations on whole messages that involve no format."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from pywire.errors import EncodeError, SchemaError, shown, suggestion
from pywire.model.equality import held
from pywire.model.fields import Field
from pywire.model.message import Message, blank
from pywire.model.schema import schema_of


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
    fields = message.__schema__.by_attribute
    for attribute, value in message.__dict__.copy().items():
        field = fields.get(attribute)
        if field and field.message:
            items: Any = [(None, value)]
            if isinstance(value, (dict, list, tuple)):
                items = value.items() if isinstance(value, dict) else enumerate(value)
            yield from ((field, key, item) for key, item in items if isinstance(item, Message))


def drop_unknown(message: Message) -> None:
    """Remove the unknown fields of a message and of all messages in it."""
    for each, _ in walk(message):
        if each.unknown_fields:
            each.unknown_fields = b""


def merge(target: Message, source: Message) -> None:
    """Merge `source` into `target`, as if their encodings had been read one after the other.

    Scalars that are set overwrite, lists grow, map entries replace, and sub-messages merge. The two
    share nothing afterwards. If `source` is faulty, `target` stays as it was.
    """
    if not isinstance(target, Message) or type(source) is not type(target):
        raise EncodeError(f"expected two messages of one class, found {shown(source)}")
    pending = [(target, _checked_copy(source))]
    while pending:
        target, source = pending.pop()
        schema, values = target.__schema__, target.__dict__
        for attribute, value in source.__dict__.items():
            field = schema.by_attribute.get(attribute)
            if field is None:
                if value:
                    target.unknown_fields = bytes(target.unknown_fields) + value
            elif field.entry:
                getattr(target, attribute).update(value)
            elif field.repeated:
                if not isinstance(getattr(target, attribute), list):
                    values[attribute] = list(values[attribute])
                values[attribute] += value
            else:
                for rival in schema.rivals(field):
                    values.pop(rival, None)
                if field.message and values.get(attribute) and not schema.message_set:
                    pending.append((values[attribute], value))
                else:
                    values[attribute] = value


def _checked_copy(root: Message) -> Message:
    """A deep copy that holds only what a writer would write."""
    result = blank(type(root))
    copies = {id(root): [result]}  # One message may stand in several places.
    for message, path in walk(root):
        copy = copies[id(message)].pop()
        copy.unknown_fields = message.unknown_fields
        for field in message.__schema__.fields:
            try:
                elements = field.elements(held(message, field))
            except EncodeError as error:
                error.within(path())
                raise
            for index, (key, item) in enumerate(elements):
                if field.message:
                    elements[index] = key, blank(type(item))
                    copies.setdefault(id(item), []).append(elements[index][1])
                elif field.scalar and hasattr(field.type, "__schema__"):
                    elements[index] = key, field.type(item)
            if elements:
                items = [item for _, item in elements]
                value = dict(elements) if field.entry else items if field.repeated else items[0]
                copy.__dict__[field.attribute] = value
    return result


def which_oneof(message: Message, group: str) -> str | None:
    """The attribute of the member of a oneof that is set, or `None`."""
    schema = schema_of(type(message))
    if group not in schema.oneofs:
        hint = suggestion(group, list(schema.oneofs))
        raise SchemaError(f"{schema.name} has no oneof {shown(group)}{hint}")
    values = message.__dict__
    chosen = [f.attribute for f in schema.oneofs[group] if values.get(f.attribute) is not None]
    if len(chosen) > 1:
        found = " and ".join(chosen)
        raise EncodeError(f"expected at most one member of the oneof {group!r}, found {found}")
    return chosen[0] if chosen else None


def value_or_default(message: Message, name: str) -> Any:
    """A field's value or, if it is unset, its default: for a sub-message, a new empty one."""
    schema = schema_of(type(message))
    field = schema.by_attribute.get(name) or schema.by_name.get(f"[{name}]")
    if field is None:
        hint = suggestion(name, list(schema.by_attribute))
        raise SchemaError(f"{schema.name} has no field {shown(name)}{hint}")
    value = getattr(message, field.attribute)
    if value is None:
        return blank(field.message) if field.message else field.default
    return value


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
