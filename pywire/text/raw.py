"""Prints fields that have no schema: unknown fields, and whole messages for `--raw`.

Such a field is printed by its number. The bytes do not tell a nested message from a string, so each
payload is printed as a message if it parses as one, and otherwise as a string.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

from pywire.errors import DecodeError
from pywire.model.scalars import BYTES, STRING
from pywire.text.formatters import Formatter, text_formatter
from pywire.wire import MAX_DEPTH, MAX_FIELD_NUMBER, WireType, iter_fields, read_varint

Fields: TypeAlias = Iterable[tuple[int, int, Any]]
"""The number, wire type and value of each field, as in `wire.RawField`."""

_ReadVarint: TypeAlias = Callable[[bytes, int], tuple[int, int]]
"""Reads the varint at a position in the data. Returns its value and the position after it.

To reject a varint, the function returns a position beyond the end of the data instead of raising.
"""

_MAX_GUESS_DEPTH = 10
"""protoc tries a payload as a message only down to this many levels of nesting."""

_VARINT, _I64, _LEN, _SGROUP, _EGROUP, _I32 = map(int, WireType)


def _shortest_varint(data: bytes, start: int) -> tuple[int, int]:
    """Read a varint, but refuse it if it is longer than its value needs."""
    value = shift = 0
    for byte in data[start : start + 10]:
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            if byte and value < 2**64:
                return value, start + shift // 7
            break
    return 0, len(data) + 1


def _protoc_varint(data: bytes, start: int, longest: int = 10, bits: int = 64) -> tuple[int, int]:
    """Read a varint of at most `longest` bytes, and keep only its lowest `bits` bits."""
    try:
        value, position = read_varint(data, start, len(data), longest)
    except DecodeError:
        return 0, len(data) + 1
    return value % (1 << bits), position


@dataclass(frozen=True, slots=True)
class _VarintRules:
    """The functions that read a tag, a length and a value, if the varint has several bytes."""

    tag: _ReadVarint
    length: _ReadVarint
    value: _ReadVarint


# `from_text` writes the shortest varints, so only those come back from text as the same bytes.
_SHORTEST = _VarintRules(_shortest_varint, _shortest_varint, _shortest_varint)
# protoc has one parser for its input, and another for the payloads that it tries as messages.
_PROTOC_INPUT = _VarintRules(
    partial(_protoc_varint, longest=5, bits=32), partial(_protoc_varint, longest=5), _protoc_varint
)
_PROTOC_PAYLOAD = _VarintRules(
    partial(_protoc_varint, bits=32), partial(_protoc_varint, bits=32), _protoc_varint
)


class _Style(NamedTuple):
    """The choices in which the text of unknown fields and the text of `--raw` differ."""

    indent_step: str
    """One level of indentation."""
    guess: Callable[[bytes, int], Fields | None]
    """Returns the fields of a payload, or `None` if the payload is to be printed as a string."""
    group_brackets: str
    format_string: Formatter


@cache
def _unknown_style(indent_step: str) -> _Style:
    return _Style(indent_step, fields_if_message, "<>", text_formatter(BYTES))


def unknown_lines(fields: Fields, indent: str, indent_step: str, depth: int) -> Iterator[str]:
    """Yield the lines of text for unknown fields.

    The lines differ from protoc's in two ways, so that `from_text` can rebuild the same bytes. A
    group is in `< >`, and a payload with a needlessly long varint is printed as a string.
    """
    return _lines(fields, indent, min(depth, _MAX_GUESS_DEPTH), _unknown_style(indent_step))


def raw_text(data: bytes, utf8: bool = False) -> str:
    """Return exactly the text that `protoc --decode_raw` prints for `data`.

    With `utf8`, a payload that is valid UTF-8 keeps its printable characters unescaped.
    """
    fields = fields_if_message(data, MAX_DEPTH, _PROTOC_INPUT)
    if fields is None:  # `iter_fields` is stricter than protoc, so it raises, and says why.
        fields = list(iter_fields(data))
    style = _Style("  ", _guess_as_protoc, "{}", _format_as_utf8 if utf8 else text_formatter(BYTES))
    return "".join(f"{line}\n" for line in _lines(fields, "", _MAX_GUESS_DEPTH, style))


def _guess_as_protoc(payload: bytes, depth: int) -> Fields | None:
    # protoc does not count the payload itself as a level when it limits the groups inside.
    return fields_if_message(payload, depth + 1, _PROTOC_PAYLOAD)


def _format_as_utf8(payload: bytes) -> str:
    try:
        return text_formatter(STRING, utf8=True)(payload.decode())
    except UnicodeDecodeError:
        return text_formatter(BYTES)(payload)


def _lines(fields: Fields, indent: str, guesses: int, style: _Style) -> Iterator[str]:
    """Yield the lines for `fields`. Payloads are tried as messages for `guesses` more levels."""
    step, guess, brackets, format_string = style
    for number, wire_type, value in fields:
        if wire_type == _VARINT:
            yield f"{indent}{number}: {value}"
        elif wire_type == _LEN:
            if value and guesses > 0 and (inner := guess(value, guesses - 1)):
                yield f"{indent}{number} {{"
                yield from _lines(inner, indent + step, guesses - 1, style)
                yield indent + "}"
            else:
                yield f"{indent}{number}: {format_string(value)}"
        elif wire_type == _SGROUP:
            yield f"{indent}{number} {brackets[0]}"
            yield from _lines(value, indent + step, guesses - 1, style)
            yield indent + brackets[1]
        elif wire_type == _I32:
            yield f"{indent}{number}: 0x{value:08x}"
        else:
            yield f"{indent}{number}: 0x{value:016x}"


def fields_if_message(data: bytes, depth: int, rules: _VarintRules = _SHORTEST) -> Fields | None:
    """Return the fields of `data`, or `None` if it is not a message by these rules for varints.

    Groups may nest `depth` levels deep. This loop is used in place of `wire.iter_fields` for two
    reasons. protoc accepts some tags and lengths that `iter_fields` refuses. And `to_text` prints
    unknown fields two to four times as fast with it, partly because most payloads are strings,
    which this loop rejects without the cost of raising an error.
    """
    fields: list[tuple[int, int, Any]] = []
    enclosing: list[tuple[int, list[Any]]] = []  # Each open group's number, and the outer fields.
    position, end = 0, len(data)
    while position < end:
        tag, position = data[position], position + 1
        if tag > 127:
            tag, position = rules.tag(data, position - 1)
        number, wire_type = tag >> 3, tag & 7
        value: Any
        if wire_type > _I32 or not 0 < number <= MAX_FIELD_NUMBER:
            return None
        if wire_type in (_LEN, _VARINT):
            if position < end and (value := data[position]) < 128:
                position += 1
            elif wire_type == _LEN:
                value, position = rules.length(data, position)
            else:
                value, position = rules.value(data, position)
            if wire_type == _LEN:
                start, position = position, position + value
                value = data[start:position]
        elif wire_type == _SGROUP and len(enclosing) < depth:
            enclosing.append((number, fields))
            fields = []
            continue
        elif wire_type == _EGROUP and enclosing and enclosing[-1][0] == number:
            # The fields of the group become the value of one field of the outer message.
            wire_type, value = _SGROUP, fields
            _, fields = enclosing.pop()
        elif wire_type in (_I32, _I64):
            width = 4 if wire_type == _I32 else 8
            value = int.from_bytes(data[position : position + width], "little")
            position += width
        else:
            return None
        fields.append((number, wire_type, value))
    # A refused varint or a truncated value has left `position` past the end.
    return fields if position == end and not enclosing else None
