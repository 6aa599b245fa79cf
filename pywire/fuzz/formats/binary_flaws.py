"""Makes binary inputs that a parser must refuse.

A flaw is included only if Google's C++ library and upb, Google's C library, both refuse it.
docs/wire-format.md explains tags, varints and wire types.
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

# Each row has the broken rule, the wire type to put in a tag, and bytes to put after that tag.
_BAD_VALUES: list[tuple[str, int, list[bytes]]] = [
    ("a payload is cut short", _LEN, [b"\1", b"\5ab", b"\x80\1a"]),
    ("a payload is cut short", _LEN, [b"\xff\xff\xff\xff\7", b"\x80\x80\x80\x80\x08"]),
    ("a length is cut short", _LEN, [b"", b"\x80"]),
    ("a varint is cut short", _VARINT, [b"", b"\x80", b"\xff" * 9]),
    ("a varint has eleven bytes", _VARINT, [b"\x80" * 10 + b"\0", b"\xff" * 10 + b"\1"]),
    ("a fixed-width value is cut short", _I32, [b"", b"\1\2\3"]),
    ("a fixed-width value is cut short", _I64, [b"", b"\1\2\3\4", b"\1" * 7]),
]
# These rows have the same form, but are used for every field, whatever its own wire type is.
_BAD_TAGS: list[tuple[str, int, list[bytes]]] = [
    ("a group is never closed", _SGROUP, [b""]),
    (
        "a group's end tag has the wrong field number",
        _SGROUP,
        [encode_tag(MAX_FIELD_NUMBER - 1, _EGROUP)],
    ),
    ("an end tag has no group to close", _EGROUP, [b""]),
    ("the wire type is 6 or 7", 6, [b"", b"\0"]),
    ("the wire type is 6 or 7", 7, [b"", b"\0"]),
]
# These fragments have no usable field number, so they can stand in any message.
_NOT_FIELDS = {
    "a tag is cut short": [b"\x80", b"\xf8\xff"],
    "the field number is 0": [b"\0\0", b"\2\0", b"\0"],
}
_ANY_NUMBER = 1000
_NOT_UTF8 = b"\xff", b"\xc0\x80", b"\xed\xa0\x80"


def flaws(route: Route) -> Iterator[Flaw]:
    """Yield the flaws (invalid encodings) for the last field of `route`, a chain of nested fields.

    An empty route gives flaws for the top-level message that involve none of its declared fields.
    """
    # Groups and MessageSets, two old ways to nest messages, get no flaws inside them. There, the
    # same bytes could break a different rule, or be valid.
    if any(f.group for f in route[:-1]) or any(f.owner.__schema__.message_set for f in route):
        return
    field = route[-1] if route else None
    number = field.number if field else _ANY_NUMBER
    bad_values = [row for row in _BAD_VALUES if not field or field.wire_type == row[1]]
    for reason, wire_type, values in (*bad_values, *_BAD_TAGS):
        for value in values:
            yield Flaw(reason, route, encode_tag(number, wire_type) + value)
    for reason, fragments in _NOT_FIELDS.items():
        for fragment in fragments:
            if not field:
                yield Flaw(reason, route, fragment)
            elif field.message and not field.group and not field.message.__schema__.message_set:
                yield Flaw(reason, route, _inside(field, fragment), is_in_sub_message=True)
    if field and field.packable:
        cut_list = encode_field(number, _LEN, b"\1\1\x80")
        yield Flaw("a packed list ends inside an element", route, cut_list)
    if field:
        for fragment in _bad_strings(field):
            yield Flaw("a string is not UTF-8", route, fragment, bool(field.entry))


def _bad_strings(field: Field) -> Iterator[bytes]:
    """Yield the field with bytes that are not UTF-8 as its string, or as a map's key or value."""
    if field.entry:
        for entry_field in field.entry:
            for fragment in _bad_strings(entry_field):
                yield encode_field(field.number, _LEN, fragment)
    elif field.scalar is STRING:
        for value in _NOT_UTF8:
            yield encode_field(field.number, _LEN, value)


def write(message: Message, flaw: Flaw) -> bytes:
    """Encode the message, and append the flaw's bytes, wrapped in the sub-messages of its route."""
    data: bytes = flaw.fragment
    for field in reversed(flaw.route[:-1]):
        data = _inside(field, data)
    return encode(message) + data


def _inside(field: Field, data: bytes) -> bytes:
    """Encode `field` with `data` as the bytes of its sub-message. In a map, `data` is the value."""
    return encode_field(field.number, _LEN, encode_field(2, _LEN, data) if field.entry else data)
