"""`merge`: what reading one message after another would give ("Last One Wins").

Everything is checked before anything is changed.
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
    """Merge a message, or the bytes of one, into `target`.

    Scalars that are set overwrite, lists grow, map entries replace, and sub-messages merge. A
    zero in bytes counts as set. The two share nothing afterwards. A fault changes nothing.
    """
    cls = root_schema(target).cls
    if isinstance(source, (bytes, bytearray, memoryview)):
        incoming = decode(cls, source)
    elif same_type(target, source):
        incoming = checked_copy(source)
    else:
        raise EncodeError(f"expected two messages of one class, or bytes, found {shown(source)}")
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
    """Each message of `target` that changes, with a field and what comes in for it."""
    pending = [(target, source)]
    while pending:
        target, source = pending.pop()
        if unknown := source.unknown_fields:
            BYTES.check(target.unknown_fields)
            yield target, None, unknown
        incoming = held_fields(source)
        # The decoder leaves `None` for a member that another displaced, and what was there is gone.
        switched = {field.oneof for field, value in incoming if value is None}
        for field, value in incoming:
            own = held(target, field)
            if field.repeated:
                field.checked_list(own)
            elif field.entry:
                field.checked_dict(own)
            elif field.message and None not in (own, value):
                field.elements(own)
                if field.oneof not in switched and not target.__schema__.message_set:
                    pending.append((own, value))
                    value = own
            if value is not None:
                yield target, field, value


def checked_copy(root: Message) -> Message:
    """A deep copy that holds only what a writer would write."""
    result = blank(type(root))
    copies = {id(root): [result]}  # One message may stand in several places.
    for message, path in walk(root):
        copy, schema, values = copies[id(message)].pop(), message.__schema__, stored(message)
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
    if merge not in schema.derived:
        schema.derived[merge] = Plans(schema, lambda field: field, lambda _: None, keep_order=True)
    plans: Plans[Field | None] = schema.derived[merge]
    return plans


def _copied(field: Field, elements: list[tuple[Any, Any]], copies: dict[int, list[Message]]) -> Any:
    """A field's value, with blank sub-messages that are noted in `copies` to be filled."""
    items = {}
    for key, item in elements:
        if field.message:
            items[key] = blank(type(item))
            copies.setdefault(id(item), []).append(items[key])
        else:
            items[key] = field.type(item) if isinstance(field.type, type) else item
    return items if field.entry else list(items.values()) if field.repeated else items[None]
