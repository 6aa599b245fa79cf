"""Makes binary inputs that a parser must refuse.

A flaw is included only if Google's C++ library and upb, Google's C library, both refuse it.
"""

from __future__ import annotations

from collections.abc import Iterator

from pywire.binary.writer import encode
from pywire.fuzz.formats.flaws import Flaw
from pywire.fuzz.generating.routes import Route
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import STRING
from pywire.wire import MAX_FIELD_NUMBER, WireType, encode_field, encode_tag

_VARINT, _I64, _LEN, _SGROUP, _EGROUP, _I32 = WireType

# A reason, the wire type in a tag, and what may follow that tag.
_BAD_VALUES: list[tuple[str, int, list[bytes]]] = [
    ("a payload is cut short", _LEN, [b"\1", b"\5ab", b"\x80\1a"]),
    ("a payload is cut short", _LEN, [b"\xff\xff\xff\xff\7", b"\x80\x80\x80\x80\x08"]),
    ("a length is cut short", _LEN, [b"", b"\x80"]),
    ("a varint is cut short", _VARINT, [b"", b"\x80", b"\xff" * 9]),
    ("a varint has eleven bytes", _VARINT, [b"\x80" * 10 + b"\0", b"\xff" * 10 + b"\1"]),
    ("a fixed-width value is cut short", _I32, [b"", b"\1\2\3"]),
    ("a fixed-width value is cut short", _I64, [b"", b"\1\2\3\4", b"\1" * 7]),
]
# The same, for tags that are wrong whatever the field's own wire type is.
_BAD_TAGS: list[tuple[str, int, list[bytes]]] = [
    ("a group is never closed", _SGROUP, [b""]),
    ("a group is closed by another number", _SGROUP, [encode_tag(MAX_FIELD_NUMBER - 1, _EGROUP)]),
    ("a group that is not open is closed", _EGROUP, [b""]),
    ("the wire type is 6 or 7", 6, [b"", b"\0"]),
    ("the wire type is 6 or 7", 7, [b"", b"\0"]),
]
_NOT_FIELDS = {
    "a tag is cut short": [b"\x80", b"\xf8\xff"],
    "the field number is 0": [b"\0\0", b"\2\0", b"\0"],
}
_ANY_NUMBER = 1000
_BAD_STRING = "a string is not UTF-8"
_NOT_UTF8 = b"\xff", b"\xc0\x80", b"\xed\xa0\x80"


def flaws(route: Route) -> Iterator[Flaw]:
    """The flaws that suit the field at the end of a route or, with no route, any field."""
    # Groups and MessageSets, two old ways to nest messages, get no flaws inside them. There, the
    # same bytes could break a different rule, or be valid.
    if any(f.group for f in route[:-1]) or any(f.owner.__schema__.message_set for f in route):
        return
    for reason, piece in _pieces(route[-1] if route else None):
        is_in_entry = reason == _BAD_STRING and bool(route[-1].entry)
        yield Flaw(reason, route, piece, is_in_entry or (bool(route) and reason in _NOT_FIELDS))


def _pieces(field: Field | None) -> Iterator[tuple[str, bytes]]:
    number = field.number if field else _ANY_NUMBER
    suited = [row for row in _BAD_VALUES if not field or field.wire_type == row[1]]
    for reason, wire_type, values in (*suited, *_BAD_TAGS):
        yield from ((reason, encode_tag(number, wire_type) + value) for value in values)
    for reason, pieces in _NOT_FIELDS.items():
        if not field:
            yield from ((reason, piece) for piece in pieces)
        elif field.message and not field.group and not field.message.__schema__.message_set:
            yield from ((reason, _inside(field, piece)) for piece in pieces)
    if field and field.packable:
        yield "a packed list ends inside an element", encode_field(number, _LEN, b"\1\1\x80")
    for part in (field.entry or [field]) if field else ():
        for value in _NOT_UTF8 if part.scalar is STRING else ():
            piece = encode_field(part.number, _LEN, value)
            in_entry = part is not field
            yield _BAD_STRING, encode_field(number, _LEN, piece) if in_entry else piece


def write(message: Message, flaw: Flaw) -> bytes:
    """Encode the message, and append the flaw's bytes, wrapped in the sub-messages of its route."""
    data: bytes = flaw.piece
    for field in reversed(flaw.route[:-1]):
        data = _inside(field, data)
    return encode(message) + data


def _inside(field: Field, data: bytes) -> bytes:
    """Encode `field` with `data` as the bytes of its sub-message. In a map, `data` is the value."""
    return encode_field(field.number, _LEN, encode_field(2, _LEN, data) if field.entry else data)
