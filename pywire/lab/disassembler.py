"""Bytes to Protoscope. Whatever the bytes are, assembling the text gives them back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pywire.binary.schemaless import has_no_controls
from pywire.files.framing.records import Record
from pywire.files.framing.text_records import RECORD_HEADING
from pywire.lab.dissection import Dissection, as_bytes, payload_of
from pywire.lab.inference.values import is_likely_float
from pywire.lab.literals import FIXED_BITS, write_hex, write_real, write_string
from pywire.lab.parts import Part
from pywire.model.message import Message
from pywire.model.scalars import BOOL, Float, Integer, Scalar, String, ZigZag
from pywire.wire import Buffer, WireType, decode_zigzag, read_varint, to_signed

_BYTES_PER_LINE = 32
_NUMBERS_PER_LINE = 8
_LONGEST_SPLIT_STRING = 65536


def disassemble(data: Buffer, cls: type[Message] | None = None) -> str:
    """Return the Protoscope text for any bytes.

    With a message class, field names are added as comments, and each value is printed as its
    declared type.
    """
    return "".join(line + "\n" for line in disassembled_lines(data, cls))


def disassembled_lines(data: Buffer, cls: type[Message] | None = None) -> Iterator[str]:
    """The lines of `disassemble`, one at a time."""
    data = as_bytes(data)
    braced: list[bool] = []  # For each open level, whether it needs a closing brace.
    dissection = Dissection(data, cls)
    for part in dissection.walk(dissection.top()):
        if len(braced) > part.depth:
            yield from _close(braced, part.depth)
        indent = "  " * part.depth
        if part.wire_type is WireType.EGROUP and braced and braced[-1] and part.whole:
            if padding := _padding(data, part.start, part.stop):
                yield indent + padding.rstrip()
            continue
        opening, lines, closing = _notation(data, part)
        comment = f"  # {part.field.name}" if part.field else ""
        if len(lines) > 1:
            if opening:
                yield indent + opening.rstrip() + comment
            yield from (indent + ("  " if opening else "") + line for line in lines)
            if closing:
                yield indent + closing
        elif opening or lines:
            yield f"{indent}{opening}{''.join(lines)}{closing}".rstrip() + comment
        if part.inside:
            braced.append(part.whole)
    yield from _close(braced, 0)


def disassembled_stream(
    data: bytes, records: Iterable[Record], cls: type[Message] | None = None
) -> Iterator[str]:
    """Yield the lines of Protoscope for a stream of records.

    The bytes between the records, such as lengths and checksums, are printed in hex.
    """
    position = 0
    for number, place, content in records:
        # A compressed record's content is not in `data`, so that record stays in hex.
        if data.startswith(content, place):
            yield from _hex_lines(data[position:place])
            yield RECORD_HEADING.format(number).rstrip()
            yield from disassembled_lines(content, cls)
            position = place + len(content)
    yield from _hex_lines(data[position:])


def _close(braced: list[bool], depth: int) -> Iterator[str]:
    while len(braced) > depth:
        if braced.pop():
            yield "  " * len(braced) + "}"


def _notation(data: bytes, part: Part) -> tuple[str, list[str], str]:
    """Return the text before a part's value, the lines of the value, and the text after it.

    For the string "hi" in field 1, these are `1: {`, one line with `"hi"`, and `}`.
    """
    if part.wire_type is None:
        return "", _literals(data, part), ""
    tag = f"{_padding(data, part.start, part.after_tag)}{part.number}:"
    length_padding = _padding(data, part.after_tag, part.payload)
    if not part.whole or part.wire_type is WireType.EGROUP:
        length = f"{length_padding}{part.value} " if part.has_length else ""
        lines = [] if part.inside else _literals(data, part)
        return f"{tag}{part.wire_type.name} {length}", lines, ""
    if part.wire_type is WireType.SGROUP:
        return f"{tag} !{{", [], ""
    if part.wire_type is WireType.LEN:
        opening = f"{tag} {length_padding}{{"
        return (opening, [], "") if part.inside else (opening, _payload(data, part), "}")
    scalar = part.field.scalar if part.field else None
    return f"{tag} ", [_number(data, part.payload, part.stop, part.wire_type, scalar)[0]], ""


def _padding(data: bytes, start: int, stop: int) -> str:
    """The `long-form` token, if any, that the varint in this span needs."""
    if stop - start < 2 or data[stop - 1]:
        return ""
    needed = len(data[start : stop - 1].rstrip(b"\x80")) or 1
    return f"long-form:{stop - start - needed} "


def _payload(data: bytes, part: Part) -> list[str]:
    field = part.field
    if not field or not field.packable or part.fault:
        return _literals(data, part)
    numbers = []
    position = part.payload
    while position < part.stop:
        number, position = _number(data, position, part.stop, field.wire_type, field.scalar)
        numbers.append(number)
    starts = range(0, len(numbers), _NUMBERS_PER_LINE)
    return [" ".join(numbers[start : start + _NUMBERS_PER_LINE]) for start in starts]


def _literals(data: bytes, part: Part) -> list[str]:
    payload = data[part.payload : part.stop]
    is_string = part.field and not part.field.entry and isinstance(part.field.scalar, String)
    if part.wire_type in (WireType.LEN, None) and (
        is_string or has_no_controls(payload_of(data, part))
    ):
        long = len(payload) > _LONGEST_SPLIT_STRING
        lines = [payload] if long else payload.splitlines(keepends=True)
        return [write_string(line) for line in lines]
    return _hex_lines(payload)


def _hex_lines(data: bytes) -> list[str]:
    starts = range(0, len(data), _BYTES_PER_LINE)
    return [write_hex(data[start : start + _BYTES_PER_LINE]) for start in starts]


def _number(
    data: bytes, start: int, end: int, wire_type: WireType, scalar: Scalar[object] | None
) -> tuple[str, int]:
    """The token for the value at `start`, and the position after that value."""
    unsigned = isinstance(scalar, Integer) and not scalar.low
    if wire_type is not WireType.VARINT:
        bits = FIXED_BITS[wire_type]
        stop = start + bits // 8
        raw = int.from_bytes(data[start:stop], "little")
        if isinstance(scalar, Float) or (scalar is None and is_likely_float(raw, bits)):
            return write_real(raw, bits), stop
        return f"{raw if unsigned else to_signed(raw, bits)}i{bits}", stop
    raw, stop = read_varint(data, start, end)
    if stop - start == 10 and data[stop - 1] > 1:  # No integer token has bits past the 64th.
        return write_hex(data[start:stop]), stop
    if scalar is BOOL and data[start] < 2:
        return ("true" if raw else "false"), stop
    padding = _padding(data, start, stop)
    if isinstance(scalar, ZigZag):
        return f"{padding}{decode_zigzag(raw)}z", stop
    return f"{padding}{raw if unsigned else to_signed(raw, 64)}", stop
