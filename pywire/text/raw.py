"""Text for fields that have no schema: unknown fields, and `protoc --decode_raw`.

The bytes do not tell a sub-message from a string, so each payload is tried as a message first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from pywire.errors import DecodeError
from pywire.model.scalars import BYTES, STRING
from pywire.text.spelling import Speller, speller
from pywire.wire import MAX_DEPTH, MAX_FIELD_NUMBER, WireType, read_field, read_varint
from pywire.wire.limits import TOO_DEEP

Fields: TypeAlias = Iterable[tuple[int, int, Any]]
"""The number, wire type and value of each field, as in `wire.RawField`."""

_GUESSES = 10  # How many levels deep protoc will take a payload for a message.
_VARINT, _I64, _LEN, _SGROUP, _EGROUP, _I32 = map(int, WireType)


class _Style(NamedTuple):
    step: str
    """One level of indentation."""
    guess: Callable[[bytes, int], Fields | None]
    """The fields of a payload that is to be printed as a message."""
    group_brackets: str
    spell: Speller
    """For any other payload."""


@cache
def _exact_style(step: str) -> _Style:
    return _Style(step, shortest_fields, "<>", speller(BYTES))


def unknown_lines(fields: Fields, indent: str, step: str, depth: int) -> Iterator[str]:
    """Unknown fields as protoc prints them, except where `from_text` could not rebuild them."""
    return _lines(fields, indent, min(depth, _GUESSES), _exact_style(step))


def raw_text(data: bytes, utf8: bool = False) -> str:
    """Exactly what `protoc --decode_raw` prints, unless `utf8` keeps the characters of text."""
    fields, _ = _read_as_protoc(data, 0, MAX_DEPTH, longest=5)
    style = _Style("  ", _guess_as_protoc, "{}", _spell_as_text if utf8 else speller(BYTES))
    return "".join(f"{line}\n" for line in _lines(fields, "", _GUESSES, style))


def _spell_as_text(payload: bytes) -> str:
    try:
        return speller(STRING, utf8=True)(payload.decode())
    except UnicodeDecodeError:
        return speller(BYTES)(payload)


def _lines(fields: Fields, indent: str, guesses: int, style: _Style) -> Iterator[str]:
    step, guess, brackets, spell = style
    for number, wire_type, value in fields:
        if wire_type == _VARINT:
            yield f"{indent}{number}: {value}"
        elif wire_type == _LEN:
            if value and guesses > 0 and (inner := guess(value, guesses - 1)):
                yield f"{indent}{number} {{"
                yield from _lines(inner, indent + step, guesses - 1, style)
                yield indent + "}"
            else:
                yield f"{indent}{number}: {spell(value)}"
        elif wire_type == _SGROUP:
            yield f"{indent}{number} {brackets[0]}"
            yield from _lines(value, indent + step, guesses - 1, style)
            yield indent + brackets[1]
        elif wire_type == _I32:
            yield f"{indent}{number}: 0x{value:08x}"
        else:
            yield f"{indent}{number}: 0x{value:016x}"


def shortest_fields(data: bytes, depth: int) -> Fields | None:
    """The fields of `data`, if it is a message in its shortest encoding, and else `None`.

    Most payloads that are tried are strings, so this gives up without the cost of an error.
    """
    fields: list[tuple[int, int, Any]] = []
    enclosing: list[tuple[int, list[Any]]] = []  # Each open group, and the fields around it.
    position, end = 0, len(data)
    while position < end:
        tag, position = data[position], position + 1
        if tag > 127:
            tag, position = _shortest_varint(data, position - 1)
        number, wire_type = tag >> 3, tag & 7
        value: Any
        if wire_type > _I32 or not 0 < number <= MAX_FIELD_NUMBER:
            return None
        if wire_type in (_LEN, _VARINT):
            if position < end and (value := data[position]) < 128:
                position += 1
            else:
                value, position = _shortest_varint(data, position)
            if wire_type == _LEN:
                value = data[position : (position := position + value)]
        elif wire_type == _SGROUP and len(enclosing) < depth:
            enclosing.append((number, fields))
            fields = []
            continue
        elif wire_type == _EGROUP and enclosing and enclosing[-1][0] == number:
            wire_type, value, fields = _SGROUP, fields, enclosing.pop()[1]
        elif wire_type in (_I32, _I64):
            width = 4 if wire_type == _I32 else 8
            value = int.from_bytes(data[position : (position := position + width)], "little")
        else:
            return None
        fields.append((number, wire_type, value))
    return fields if position == end and not enclosing else None


def _shortest_varint(data: bytes, start: int) -> tuple[int, int]:
    """A varint and the position after it, which is past the end if it is bad or padded."""
    value = shift = 0
    for byte in data[start : start + 10]:
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            if byte and value < 2**64:
                return value, start + shift // 7
            break
    return 0, len(data) + 1


def _guess_as_protoc(payload: bytes, depth: int) -> Fields | None:
    try:
        return _read_as_protoc(payload, 0, depth + 1, longest=10)[0]
    except DecodeError:
        return None


def _read_as_protoc(
    data: bytes, position: int, depth: int, longest: int, group: int = 0
) -> tuple[Fields, int]:
    """Read fields as C++ does, up to the end of the data or of the group with this number.

    A tag or a length may have `longest` bytes: 5 in the input itself, and 10 in a payload that is
    only tried as a message. Bits past 32 are dropped, except from a length in the input itself.
    """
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
        fields.append((number, wire_type, value))
    return fields, position
