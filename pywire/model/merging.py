"""`merge`. All is checked before anything is changed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.errors import EncodeError, shown
from pywire.model.editing import walk
from pywire.model.equality import held
from pywire.model.fields import Field
from pywire.model.message import Message, blank
from pywire.model.plans import Planner, checked_unknown_fields
from pywire.model.scalars import BYTES
from pywire.wire import MAX_DEPTH

_PLANNER: Planner[Field | None] = Planner(lambda schema, field: field, None, keep_order=True)


def merge(target: Message, source: Message) -> None:
    """Merge `source` into `target`, as if their encodings had been read one after the other.

    Scalars that are set overwrite, lists grow, map entries replace, and sub-messages merge. The two
    share nothing afterwards. If either is faulty, `target` stays as it was.
    """
    if not isinstance(target, Message) or type(source) is not type(target):
        raise EncodeError(f"expected two messages of one class, found {shown(source)}")
    for message, field, value in list(_edits(target, _checked_copy(source))):
        values = message.__dict__
        if field is None:
            message.unknown_fields = bytes(message.unknown_fields) + value
        elif field.entry:
            getattr(message, field.attribute).update(value)
        elif field.repeated:
            if type(getattr(message, field.attribute)) is tuple:
                values[field.attribute] = list(values[field.attribute])
            values[field.attribute] += value
        else:
            for rival in message.__schema__.rivals(field):
                values.pop(rival, None)
            values[field.attribute] = value


def _edits(target: Message, source: Message) -> Iterator[tuple[Message, Field | None, Any]]:
    """Each message of `target` that changes, with a field and what comes in for it."""
    pending = [(target, source)]
    while pending:
        target, source = pending.pop()
        schema = target.__schema__
        if source.unknown_fields:
            BYTES.check(target.unknown_fields)
            yield target, None, source.unknown_fields
        for attribute, value in source.__dict__.items():
            field = schema.by_attribute.get(attribute)
            if field is None:
                continue
            own = held(target, field)
            if field.entry or field.repeated:
                if not isinstance(own, dict if field.entry else (list, tuple)):
                    field.elements(own)  # Raises, with the reason.
            elif field.message and own is not None and not schema.message_set:
                field.elements(own)
                pending.append((own, value))
                value = own
            yield target, field, value


def _checked_copy(root: Message) -> Message:
    """A deep copy that holds only what a writer would write."""
    result = blank(type(root))
    copies = {id(root): [result]}  # One message may stand in several places.
    for message, path in walk(root):
        copy = copies[id(message)].pop()
        try:
            for field in _PLANNER.plan(message):
                if field is None:
                    checked_unknown_fields(message.unknown_fields, MAX_DEPTH)
                    copy.unknown_fields = bytes(message.unknown_fields)
                elif elements := field.elements(message.__dict__[field.attribute]):
                    copy.__dict__[field.attribute] = _copied(field, elements, copies)
        except EncodeError as error:
            error.within(path())
            raise
    return result


def _copied(field: Field, elements: list[tuple[Any, Any]], copies: dict[int, list[Message]]) -> Any:
    """A field's value, with blank sub-messages that are noted in `copies` to be filled."""
    items = {}
    for key, item in elements:
        if field.message:
            items[key] = blank(field.message)
            copies.setdefault(id(item), []).append(items[key])
        else:
            items[key] = field.type(item) if isinstance(field.type, type) else item
    return items if field.entry else list(items.values()) if field.repeated else items[None]
