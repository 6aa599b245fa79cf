"""Turns messages into dicts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pywire.binary.unknown import checked_unknown
from pywire.dicts.fields import Convert, field_converter, key_of, name_for_error_path
from pywire.dicts.scalars import scalar_converter
from pywire.errors import EncodeError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.model.storage import UNKNOWN, stored
from pywire.model.writing import Plans, explain_depth, root_schema
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP


def to_dict(message: Message, *, max_depth: int = MAX_DEPTH) -> dict[str, Any]:
    """Return a message as new dicts and lists of Python's own values, keyed by attribute name.

    A field with presence (one for which unset differs from zero) is left out if it is unset.
    Nothing is lost: `from_dict` gives back an equal message.
    """
    write = _message_writer(root_schema(message), root_schema)
    try:
        written: dict[str, Any] = write(message, max_depth)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    return written


def _message_writer(schema: Schema, check: Callable[[Any], object]) -> Convert:
    if _Layouts not in schema.derived:
        schema.derived[_Layouts] = _Layouts(schema)
    cls, layouts = schema.cls, schema.derived[_Layouts]

    def write_message(message: Any, depth: int) -> dict[str, Any]:
        if type(message) is not cls:
            check(message)
        if depth < 0:
            raise EncodeError(TOO_DEEP)
        values = stored(message)
        try:
            layout = layouts.known[tuple(values)]
        except KeyError:
            layout = layouts.make(message)
        written: dict[str, Any] = layout.start.copy()
        for key, is_map in layout.empties:
            written[key] = {} if is_map else []
        for attribute, member in layout.steps:
            value = values[attribute]
            if value is None and member.presence:
                del written[member.key]
                continue
            try:
                written[member.key] = value = member.write(value, depth - 1)
            except EncodeError as error:
                error.within(member.step)
                raise
            if member.only_if_filled and not value:
                del written[member.key]
        return written

    return write_message


@dataclass(slots=True)
class _Member:
    """How one field is written in the dict of its message."""

    key: str
    write: Convert
    step: str = ""
    presence: bool = False
    only_if_filled: bool = True
    """Unknown fields, and an extension that is a list, are left out while they are empty."""


@dataclass(slots=True)
class _Layout:
    """How to write each message that stores one particular set of attributes."""

    start: dict[str, Any]
    """The dict to copy and fill in: every key in field order, with defaults for unstored fields."""
    empties: list[tuple[str, bool]]
    """The key of each list or map that the message does not store, and whether it is a map."""
    steps: list[tuple[str, _Member]]


class _Layouts:
    """The layouts of one class. `known` finds a layout by the names of a message's attributes."""

    def __init__(self, schema: Schema) -> None:
        self.known: dict[tuple[str, ...], _Layout] = {}
        self._fields = schema.fields
        self._plans = Plans(schema, _member, partial(_unknown, schema))

    def make(self, message: Message) -> _Layout:
        held = stored(message).copy()
        names, steps = tuple(held), self._plans.make(message)
        layout = _Layout({}, [], self._plans.known.get(names, steps))
        for field in self._fields:
            if field.attribute in held:
                layout.start[key_of(field)] = None
            elif not field.presence and not field.extension:
                layout.start[field.attribute] = field.default
                if field.entry or field.repeated:
                    layout.empties.append((field.attribute, bool(field.entry)))
        if names in self._plans.known:
            self.known[names] = layout
        return layout


def _member(field: Field) -> _Member:
    write = field_converter(field, _element_writer)
    only_if_filled = bool(field.extension) and field.repeated
    return _Member(key_of(field), write, name_for_error_path(field), field.presence, only_if_filled)


def _element_writer(field: Field) -> Convert:
    if field.scalar:
        return scalar_converter(field.scalar, lenient=False)
    return _message_writer(field.type.__schema__, field.check)


def _unknown(schema: Schema, is_trusted: bool) -> _Member:
    if is_trusted:
        return _Member(UNKNOWN, lambda fields, depth: bytes(fields))
    return _Member(UNKNOWN, lambda fields, depth: checked_unknown(schema, fields, depth + 1))
