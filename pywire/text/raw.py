"""Text for fields that have no schema: unknown fields, and `protoc --decode_raw`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pywire.errors import DecodeError
from pywire.text.literals import escape
from pywire.wire import (
    MAX_DEPTH,
    RawField,
    WireType,
    encode_field,
    iter_fields,
    read_field,
    read_varint,
)
from pywire.wire.limits import TOO_DEEP

_GUESSES = 10  # How many levels deep protoc will take a payload for a message.


def unknown_lines(fields: Iterable[RawField], indent: str, step: str, depth: int) -> Iterator[str]:
    """Unknown fields as protoc prints them, except where `from_text` could not rebuild them."""
    return _lines(fields, indent, step, min(depth, _GUESSES), exact=True)


def raw_text(data: bytes) -> str:
    """Exactly what `protoc --decode_raw` prints."""
    fields, _ = _read_as_protoc(data, 0, MAX_DEPTH, longest=5)
    return "".join(f"{line}\n" for line in _lines(fields, "", "  ", _GUESSES, exact=False))


def _lines(
    fields: Iterable[RawField], indent: str, step: str, guesses: int, exact: bool
) -> Iterator[str]:
    for number, wire_type, value in fields:
        inner, brackets = None, "{}"
        if wire_type is WireType.SGROUP:
            inner, brackets = value, "<>" if exact else "{}"
        elif wire_type is WireType.LEN and value and guesses > 0:
            inner = _as_message(value, guesses, exact)
        if inner is not None:
            yield f"{indent}{number} {brackets[0]}"
            yield from _lines(inner, indent + step, step, guesses - 1, exact)
            yield indent + brackets[1]
        elif wire_type is WireType.LEN:
            yield f'{indent}{number}: "{escape(value)}"'
        elif wire_type is WireType.VARINT:
            yield f"{indent}{number}: {value}"
        else:
            yield f"{indent}{number}: 0x{value:0{8 if wire_type is WireType.I32 else 16}x}"


def _as_message(payload: bytes, guesses: int, exact: bool) -> list[RawField] | None:
    try:
        if not exact:
            return _read_as_protoc(payload, 0, guesses, longest=10)[0]
        fields = list(iter_fields(payload, guesses - 1))
    except DecodeError:
        return None
    return fields if b"".join(encode_field(*field) for field in fields) == payload else None


def _read_as_protoc(
    data: bytes, position: int, depth: int, longest: int, group: int = 0
) -> tuple[list[RawField], int]:
    """Read fields as C++ does: a tag or length may have `longest` bytes, and is cut to 32 bits."""
    fields = []
    end = len(data)
    while position < end or group:
        start = position
        tag, position = read_varint(data, position, end, longest, "tag")
        number, wire_type = (tag & 0xFFFFFFFF) >> 3, tag & 7
        if number and wire_type == WireType.EGROUP and number == group:
            break
        if not number or wire_type not in (0, 1, 2, 3, 5):
            read_field(data, start, end)  # Raises, with the reason.
        value: object
        if wire_type == WireType.VARINT:
            value, position = read_varint(data, position, end)
        elif wire_type == WireType.SGROUP:
            if depth < 1:
                raise DecodeError(TOO_DEEP, start)
            value, position = _read_as_protoc(data, position, depth - 1, longest, number)
        else:
            size = 8 if wire_type == WireType.I64 else 4
            if wire_type == WireType.LEN:
                size, position = read_varint(data, position, end, longest, "length")
                size &= 0xFFFFFFFF if longest > 5 else -1
            if size > end - position:
                raise DecodeError(f"{size} bytes declared, {end - position} remain", start)
            payload = data[position : position + size]
            value = payload if wire_type == WireType.LEN else int.from_bytes(payload, "little")
            position += size
        fields.append(RawField(number, WireType(wire_type), value))
    return fields, position
