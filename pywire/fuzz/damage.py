"""Bytes that are no message. Only faults on which C++ and upb agree are here."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from pywire.fuzz.routes import Route
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import STRING
from pywire.wire import MAX_FIELD_NUMBER, WireType, encode_field, encode_tag

_VARINT, _I64, _LEN, _SGROUP, _EGROUP, _I32 = WireType

# What follows the tag of a field with this wire type, which may be an unknown field.
_BAD_VALUES: dict[str, tuple[int, list[bytes]]] = {
    "a payload is cut short": (_LEN, [b"\1", b"\5ab", b"\x80\1a"]),
    "a length is cut short": (_LEN, [b"", b"\x80"]),
    "a length is far beyond the input": (_LEN, [b"\xff\xff\xff\xff\7", b"\x80\x80\x80\x80\x08"]),
    "a varint is cut short": (_VARINT, [b"", b"\x80", b"\xff" * 9]),
    "a varint has eleven bytes": (_VARINT, [b"\x80" * 10 + b"\0", b"\xff" * 10 + b"\1"]),
    "a 32-bit value is cut short": (_I32, [b"", b"\1\2\3"]),
    "a 64-bit value is cut short": (_I64, [b"", b"\1\2\3\4", b"\1" * 7]),
    "a group is never closed": (_SGROUP, [b""]),
    "a group is closed by another number": (_SGROUP, [encode_tag(MAX_FIELD_NUMBER - 1, _EGROUP)]),
    "a group that is not open is closed": (_EGROUP, [b""]),
    "the wire type 6 does not exist": (6, [b"", b"\0"]),
    "the wire type 7 does not exist": (7, [b"", b"\0"]),
}
_BAD_TAGS = {
    "a tag is cut short": [b"\x80", b"\xf8\xff"],
    "the field number 0 does not exist": [b"\0\0", b"\2\0", b"\0"],
}
_NOT_UTF8 = "a string is not UTF-8"
_CUT_ELEMENT = "a packed field ends inside an element"

DAMAGES = (*_BAD_VALUES, *_BAD_TAGS, _NOT_UTF8, _CUT_ELEMENT)


class Malformed(NamedTuple):
    """Bytes that must be refused, and why."""

    data: bytes
    reason: str


def damage(
    cls: type[Message], routes: list[Route], valid: bytes, reason: str, random: Random
) -> Malformed:
    """`valid` and then one of `DAMAGES`: that of `reason`, if the schema has a place for it."""
    open_routes = [route for route in routes if _is_open(cls, route)]
    suited = [route for route in open_routes if _suits(route[-1], reason)]
    if not suited and reason in (_NOT_UTF8, _CUT_ELEMENT):
        return damage(cls, routes, valid, DAMAGES[0], random)
    # Half of the faults lie at the top level, where a stream that ends early puts them.
    nearest: list[Route] = [route for route in suited if len(route) == 1]
    if random.random() < 0.5 and (nearest or reason not in (_NOT_UTF8, _CUT_ELEMENT)):
        suited = nearest
    route = random.choice(suited) if suited else ()
    data = _fault(route[-1] if route else None, reason, random)
    for field in reversed(route[:-1]):
        data = encode_field(
            field.number, _LEN, encode_field(2, _LEN, data) if field.entry else data
        )
    place = f" in {'.'.join(field.name for field in route[:-1])}" if route[1:] else ""
    return Malformed(valid + data, reason + place)


def _is_open(cls: type[Message], route: Route) -> bool:
    """Whether each step is a plain payload, so that a fault at the end stays that fault."""
    holders = [cls, *(field.type for field in route[:-1])]
    has_group = any(field.group for field in route[:-1])
    return not has_group and not any(holder.__schema__.message_set for holder in holders)


def _suits(field: Field, reason: str) -> bool:
    if reason == _NOT_UTF8:
        return field.scalar is STRING and not field.entry
    if reason == _CUT_ELEMENT:
        return field.packable
    wire_type = _BAD_VALUES[reason][0] if reason in _BAD_VALUES else _EGROUP
    return field.wire_type == wire_type or wire_type not in (_VARINT, _I64, _LEN, _I32)


def _fault(field: Field | None, reason: str, random: Random) -> bytes:
    number = field.number if field else MAX_FIELD_NUMBER
    if reason == _NOT_UTF8:
        return encode_field(number, _LEN, random.choice([b"\xff", b"\xc0\x80", b"\xed\xa0\x80"]))
    if reason == _CUT_ELEMENT:
        return encode_field(number, _LEN, b"\1\1\x80")
    if reason in _BAD_TAGS:
        return random.choice(_BAD_TAGS[reason])
    wire_type, values = _BAD_VALUES[reason]
    return encode_tag(number, wire_type) + random.choice(values)
