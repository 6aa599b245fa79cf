"""`merge`, which combines two messages of the same type.

The result is the same as decoding the bytes of both messages, one after the other. The encoding
guide gives the rules under "Last One Wins".
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.binary.reader import decode
from pywire.binary.unknown import checked_unknown
from pywire.errors import EncodeError, shown
from pywire.model.editing import walk
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES
from pywire.model.schema import Schema, same_type
from pywire.model.storage import blank, held, held_fields, store, store_unknown, stored
from pywire.model.writing import Plans, root_schema
from pywire.wire import MAX_DEPTH


def merge(target: Message, source: Message | bytes | bytearray | memoryview) -> None:
    """Merge a message, or the bytes of a message, into `target`.

    A scalar that is set in `source` replaces the value in `target`. Lists are appended to, map
    entries with the same key are replaced, and sub-messages are merged. If `source` is bytes, a
    zero that is written in them counts as set.

    Afterwards, the two messages share no objects. If an error is raised, `target` is unchanged.
    """
    cls = root_schema(target).cls
    if isinstance(source, (bytes, bytearray, memoryview)):
        incoming = decode(cls, source)
    elif same_type(target, source):
        incoming = checked_copy(source)
    else:
        raise EncodeError(f"expected two messages of one class, or bytes, found {shown(source)}")
    # `list` runs all the checks in `_edits` before the first change is made.
    for message, field, value in list(_edits(target, incoming)):
        if field is None:
            store_unknown(message, bytes(message.unknown_fields) + value)
        elif field.entry:
            getattr(message, field.attribute).update(value)
        elif field.repeated:
            items = field.checked_list(held(message, field))
            items += value
            store(message, field, items)
        else:
            store(message, field, value)


def _edits(target: Message, source: Message) -> Iterator[tuple[Message, Field | None, Any]]:
    """Yield each change to make, as a message within `target`, a field and the incoming value.

    The field is `None` for unknown fields. Raise `EncodeError` if a value in `target` is invalid.
    """
    pending = [(target, source)]
    while pending:
        target, source = pending.pop()
        if unknown := source.unknown_fields:
            BYTES.check(target.unknown_fields)
            yield target, None, unknown
        incoming = held_fields(source)
        # Setting one member of a oneof unsets the others. If the source's bytes set member `a` and
        # then member `b`, the decoder left `None` in `a`. Reading `a` would have unset the target's
        # own `b`, so the source's `b` must replace the target's `b` and not be merged into it.
        switched = {field.oneof for field, value in incoming if value is None}
        for field, value in incoming:
            own = held(target, field)
            if field.repeated:
                field.checked_list(own)
            elif field.entry:
                field.checked_dict(own)
            elif field.message and None not in (own, value):
                field.elements(own)  # Raises if `own` is not a message of the right type.
                if field.oneof not in switched and not target.__schema__.message_set:
                    pending.append((own, value))
                    value = own
            if value is not None:
                yield target, field, value


def checked_copy(root: Message) -> Message:
    """Return a deep copy with only the values that a writer would write, or raise `EncodeError`."""
    result = blank(type(root))
    # For each message, its copies that are still empty. A message that is used in several places
    # gets a separate copy for each place.
    copies = {id(root): [result]}
    for message, path in walk(root):
        copy = copies[id(message)].pop()
        schema, values = message.__schema__, stored(message)
        plans = _plans(schema)
        try:
            for attribute, field in plans.known.get(tuple(values)) or plans.make(message):
                if field is None:
                    store_unknown(copy, checked_unknown(schema, values[attribute], MAX_DEPTH))
                elif elements := field.elements(values[attribute]):
                    store(copy, field, _copied(field, elements, copies))
        except EncodeError as error:
            error.within(path())
            raise
    return result


def _plans(schema: Schema) -> Plans[Field | None]:
    """Return the cached `Plans` that tell `checked_copy` which attributes of a message to copy.

    A writer's plan pairs each attribute with the function that writes it. These plans pair each
    attribute with its `Field` instead, or with `None` if the attribute holds the unknown fields.
    """
    if merge not in schema.derived:
        schema.derived[merge] = Plans(schema, lambda field: field, lambda _: None, keep_order=True)
    plans: Plans[Field | None] = schema.derived[merge]
    return plans


def _copied(field: Field, elements: list[tuple[Any, Any]], copies: dict[int, list[Message]]) -> Any:
    """Return a copy of a field's value, made from the pairs that `Field.elements` gave.

    Each sub-message in the result is empty. It is added to `copies`, for the caller to fill later.
    """
    items = {}
    for key, item in elements:
        if field.message:
            items[key] = blank(type(item))
            copies.setdefault(id(item), []).append(items[key])
        elif isinstance(field.type, type):  # An enum: turn the plain `int` back into a member.
            items[key] = field.type(item)
        else:
            items[key] = item
    if field.entry:
        return items
    if field.repeated:
        return list(items.values())
    return items[None]
