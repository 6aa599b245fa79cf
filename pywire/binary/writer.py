"""Messages to bytes.

`_Writer.field` states the rules, and can write anything. `_fields` is the loop in front of it: it
takes the common cases itself, and hands over whatever is unusual or faulty.
"""

from __future__ import annotations

from functools import cache
from typing import Any, TypeAlias

from pywire.binary.packed import pack
from pywire.binary.pieces import Openings, VarintFields, for_many
from pywire.errors import EncodeError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.plans import (
    UNSET_BUT_REQUIRED,
    Planner,
    Plans,
    checked_unknown_fields,
    explain_depth,
    key_of,
    usual_type,
)
from pywire.model.scalars import BYTES, String
from pywire.model.schema import UNKNOWN, Schema
from pywire.wire import MAX_DEPTH, MAX_SIZE, WireType, encode_field, encode_tag
from pywire.wire.limits import TOO_DEEP, too_large

# The kinds of field that the loop handles itself.
_MESSAGE, _MESSAGES, _BY_NAME, _BY_NUMBER, _VARINT, _TEXT, _STRINGS, _BLOB, _PACKED = range(9)
_PLAIN, _ITEM, _UNKNOWN = range(9, 12)

_Step: TypeAlias = tuple[int, str, Any, Any, Any, Any]
"""The kind, the attribute, its openings, a value's usual type, that type's plans, and the field."""

_Bytes: TypeAlias = Any
"""`bytes`, a `bytearray` or a `Rope`."""

_FEW = 16
"""The most elements of a list whose encodings are added up as plain bytes."""


def encode(
    message: Message,
    *,
    deterministic: bool = False,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
) -> bytes:
    """Write a message. One that was decoded keeps its order of fields and map entries.

    `deterministic` writes fields by number and sorts maps. `partial` allows unset required fields.
    """
    writer = _writer(deterministic, partial)
    plans = writer.planner.root_plans(message)
    try:
        data = _fields(message, plans, max_depth, writer)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    if len(data) > MAX_SIZE:
        raise EncodeError(too_large(len(data), MAX_SIZE))
    return data if type(data) is bytes else bytes(data)


def _fields(message: Any, plans: Plans[_Step], depth: int, writer: _Writer) -> _Bytes:
    """The fields of a message, with `depth` levels left below it."""
    # This loop is long and flat because a call costs about as much as writing a field.
    values = message.__dict__
    try:
        if len(values) == 1:
            (shape,) = values
        else:
            shape = tuple(values)
        steps = plans[shape]
    except (KeyError, ValueError):
        steps = writer.planner.plan(message)
    out: _Bytes = b""
    for kind, name, openings, usual, inner, field in steps:
        value = values[name]
        if kind < _VARINT:
            item = None
            try:
                if kind == _MESSAGE:
                    if type(value) is usual and depth > 0:
                        body = _fields(value, inner, depth - 1, writer)
                        out += openings[len(body)] + body
                        continue
                elif kind == _MESSAGES:
                    if type(value) is list and depth > 0:
                        if len(value) > _FEW:
                            out = for_many(out)
                        for item in value:
                            if type(item) is not usual:
                                field.check(item)
                            body = _fields(item, inner, depth - 1, writer)
                            out += openings[len(body)] + body
                        continue
                elif type(value) is dict and depth > 1:
                    if len(value) > _FEW:
                        out = for_many(out)
                    for key, item in value.items():
                        if type(key) is str and kind == _BY_NAME and key.isascii():
                            head = _KEY[len(key)] + key.encode()
                        else:
                            head = writer.element(field.entry[0], field.entry[0].check(key), 0)
                        if type(item) is not usual:
                            field.check(item)
                        body = _fields(item, inner, depth - 2, writer)
                        body = head + _VALUE[len(body)] + body
                        out += openings[len(body)] + body
                    continue
            except EncodeError as error:
                error.within(field.step(key if field.entry else key_of(item, value)))
                raise
        elif kind == _VARINT:
            if type(value) is usual:
                out += openings[value]
                continue
        elif kind == _TEXT:
            if type(value) is str and value:
                try:
                    body = value.encode()
                except UnicodeEncodeError:
                    pass
                else:
                    out += openings[len(body)] + body
                    continue
        elif kind == _STRINGS:
            if type(value) is list:
                body = bytearray() if len(value) > _FEW else b""
                for item in value:
                    if type(item) is not usual or (usual is str and not item.isascii()):
                        break
                    body += openings[len(item)] + (item.encode() if usual is str else item)
                else:
                    out += body
                    continue
        elif kind == _BLOB:
            if type(value) is bytes and value:
                out += openings[len(value)] + value
                continue
        elif kind == _PACKED:
            if isinstance(value, (list, tuple)):
                if value:
                    body = pack(field, value)
                    out += openings[len(body)] + body
                continue
        elif kind == _UNKNOWN:
            if value != b"":
                checked_unknown_fields(value, depth)
                out += bytes(value)
            continue
        out += writer.field(field, value, depth, kind == _ITEM)
    return out


class _Writer:
    """The rules, under one choice of options."""

    def __init__(self, deterministic: bool, partial: bool) -> None:
        self.deterministic = deterministic
        self.partial = partial
        unknown = _UNKNOWN, UNKNOWN, None, None, None, None
        self.planner = Planner(self._step, unknown, not deterministic, partial)

    def field(self, field: Field, value: Any, depth: int, is_item: bool) -> _Bytes:
        """All that one field holds, unpacked."""
        if value is None and field.required and not self.partial:
            raise EncodeError(UNSET_BUT_REQUIRED, field.name)
        elements = field.elements(value, sort=self.deterministic)
        out: _Bytes = bytearray() if len(elements) > _FEW else b""
        for key, element in elements:
            try:
                if field.entry:
                    out += self.entry(field, key, element, depth)
                else:
                    out += (self.item if is_item else self.element)(field, element, depth)
            except EncodeError as error:
                error.within(field.step(key))
                raise
        return out

    def element(self, field: Field, value: Any, depth: int) -> _Bytes:
        """A tag and one checked value."""
        if field.group:
            return _group(field.number, self.child(value, depth))
        if field.scalar is None:
            return _delimited(field.number, self.child(value, depth))
        if field.wire_type is WireType.LEN:
            return _delimited(field.number, field.scalar.to_raw(value))
        return encode_field(field.number, field.wire_type, field.scalar.to_raw(value))

    def entry(self, field: Field, key: Any, value: Any, depth: int) -> _Bytes:
        """A map entry is a message with the fields 1 and 2. Both are written, even if zero."""
        assert field.entry
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        body = self.element(field.entry[0], key, depth - 1)
        return _delimited(field.number, body + self.element(field.entry[1], value, depth - 1))

    def item(self, field: Field, value: Message, depth: int) -> _Bytes:
        """A MessageSet is `repeated group Item = 1 { uint32 type_id = 2; bytes message = 3; }`."""
        type_id = encode_field(2, WireType.VARINT, field.number)
        return _group(1, type_id + _delimited(3, self.child(value, depth)))

    def child(self, message: Message, depth: int) -> _Bytes:
        """The fields of a sub-message."""
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        return _fields(message, self.planner.plans(type(message)), depth - 1, self)

    def _step(self, schema: Schema, field: Field) -> _Step:
        kind = _ITEM if schema.message_set else _kind(field, self.deterministic)
        openings = VarintFields(field) if kind == _VARINT else _openings(field.number)
        inner = self.planner.plans(field.message) if field.message else None
        return kind, field.attribute, openings, usual_type(field), inner, field


def _kind(field: Field, sorts_maps: bool) -> int:
    if field.entry:
        if field.scalar or sorts_maps:
            return _PLAIN
        return _BY_NAME if isinstance(field.entry[0].scalar, String) else _BY_NUMBER
    if field.message:
        return _PLAIN if field.group else _MESSAGES if field.repeated else _MESSAGE
    if field.repeated:
        return _PACKED if field.packed else _PLAIN if field.packable else _STRINGS
    if field.wire_type is WireType.LEN:
        return _BLOB if field.scalar is BYTES else _TEXT
    return _VARINT if field.wire_type is WireType.VARINT else _PLAIN


def _delimited(number: int, payload: _Bytes) -> _Bytes:
    return _openings(number)[len(payload)] + payload


def _group(number: int, fields: _Bytes) -> _Bytes:
    return encode_tag(number, WireType.SGROUP) + fields + encode_tag(number, WireType.EGROUP)


@cache
def _openings(number: int) -> Openings:
    return Openings(encode_tag(number, WireType.LEN))


_writer = cache(_Writer)
_KEY, _VALUE = _openings(1), _openings(2)
