"""Converts bytes to Protoscope, a text notation for protobuf's binary encoding.

Any bytes can be converted, even invalid ones, and `assemble` turns the text into the same bytes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pywire.binary.schemaless import has_no_controls
from pywire.files.framing.records import Record
from pywire.files.framing.text_records import RECORD_HEADING
from pywire.lab.dissection import Dissection, as_bytes, payload_of
from pywire.lab.inference.number_types import is_likely_float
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
    """Yield the lines of `disassemble`, one at a time."""
    data = as_bytes(data)
    braced: list[bool] = []  # For each open level, whether it needs a closing brace.
    dissection = Dissection(data, cls)
    for part in dissection.walk(dissection.top()):
        if len(braced) > part.depth:
            yield from _closing_braces(braced, part.depth)
        indent = "  " * part.depth
        if part.wire_type is WireType.EGROUP and braced and braced[-1] and part.is_well_formed:
            # The group's closing brace stands for this end tag, so print only the tag's padding.
            if padding := _long_form(data, part.start, part.stop):
                yield indent + padding.rstrip()
            continue
        opening, lines, closing = _notation(data, part)
        comment = f"  # {part.field.name}" if part.field else ""
        if len(lines) > 1:
            if opening:
                yield indent + opening.rstrip() + comment
            value_indent = indent + "  " if opening else indent
            yield from (value_indent + line for line in lines)
            if closing:
                yield indent + closing
        elif opening or lines:
            yield f"{indent}{opening}{''.join(lines)}{closing}".rstrip() + comment
        if part.children:
            braced.append(part.is_well_formed)
    yield from _closing_braces(braced, 0)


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


def _closing_braces(braced: list[bool], depth: int) -> Iterator[str]:
    while len(braced) > depth:
        if braced.pop():
            yield "  " * len(braced) + "}"


def _notation(data: bytes, part: Part) -> tuple[str, list[str], str]:
    """Return the text before a part's value, the lines of the value, and the text after it.

    For the string "hi" in field 1, these are `1: {`, one line with `"hi"`, and `}`.
    """
    if part.wire_type is None:
        return "", _literal_lines(data, part), ""
    tag = f"{_long_form(data, part.start, part.after_tag)}{part.number}:"
    length_padding = _long_form(data, part.after_tag, part.payload_start)
    if not part.is_well_formed or part.wire_type is WireType.EGROUP:
        length = f"{length_padding}{part.value} " if part.has_length else ""
        lines = [] if part.children else _literal_lines(data, part)
        return f"{tag}{part.wire_type.name} {length}", lines, ""
    if part.wire_type is WireType.SGROUP:
        return f"{tag} !{{", [], ""
    if part.wire_type is WireType.LEN:
        opening = f"{tag} {length_padding}{{"
        if part.children:
            return opening, [], ""
        return opening, _payload_lines(data, part), "}"
    scalar = part.field.scalar if part.field else None
    token, _ = _number_token(data, part.payload_start, part.stop, part.wire_type, scalar)
    return f"{tag} ", [token], ""


def _long_form(data: bytes, start: int, stop: int) -> str:
    """Return `long-form:N ` if the varint `data[start:stop]` has N bytes of padding, or else ""."""
    is_padded = stop - start > 1 and data[stop - 1] == 0
    if not is_padded:
        return ""
    needed = max(len(data[start : stop - 1].rstrip(b"\x80")), 1)
    return f"long-form:{stop - start - needed} "


def _payload_lines(data: bytes, part: Part) -> list[str]:
    """Return a payload as lines of numbers if it is a packed list, and otherwise as literals."""
    field = part.field
    if not field or not field.packable or part.fault:
        return _literal_lines(data, part)
    numbers = []
    position = part.payload_start
    while position < part.stop:
        number, position = _number_token(data, position, part.stop, field.wire_type, field.scalar)
        numbers.append(number)
    starts = range(0, len(numbers), _NUMBERS_PER_LINE)
    return [" ".join(numbers[start : start + _NUMBERS_PER_LINE]) for start in starts]


def _literal_lines(data: bytes, part: Part) -> list[str]:
    """Return a part's bytes after its tag and any length, as quoted strings or as hex."""
    payload = data[part.payload_start : part.stop]
    is_string = part.field and not part.field.entry and isinstance(part.field.scalar, String)
    may_be_text = part.wire_type in (WireType.LEN, None)
    if may_be_text and (is_string or has_no_controls(payload_of(data, part))):
        is_long = len(payload) > _LONGEST_SPLIT_STRING
        lines = [payload] if is_long else payload.splitlines(keepends=True)
        return [write_string(line) for line in lines]
    return _hex_lines(payload)


def _hex_lines(data: bytes) -> list[str]:
    starts = range(0, len(data), _BYTES_PER_LINE)
    return [write_hex(data[start : start + _BYTES_PER_LINE]) for start in starts]


def _number_token(
    data: bytes, start: int, end: int, wire_type: WireType, scalar: Scalar[object] | None
) -> tuple[str, int]:
    """The token for the value at `start`, and the position after that value."""
    unsigned = isinstance(scalar, Integer) and scalar.low == 0
    if wire_type is not WireType.VARINT:
        bits = FIXED_BITS[wire_type]
        stop = start + bits // 8
        raw = int.from_bytes(data[start:stop], "little")
        if isinstance(scalar, Float) or (scalar is None and is_likely_float(raw, bits)):
            return write_real(raw, bits), stop
        return f"{raw if unsigned else to_signed(raw, bits)}i{bits}", stop
    raw, stop = read_varint(data, start, end)
    # This varint holds more than 64 bits. A Protoscope integer cannot, so print the bytes in hex.
    if stop - start == 10 and data[stop - 1] > 1:
        return write_hex(data[start:stop]), stop
    if scalar is BOOL and data[start] < 2:
        return ("true" if raw else "false"), stop
    padding = _long_form(data, start, stop)
    if isinstance(scalar, ZigZag):
        return f"{padding}{decode_zigzag(raw)}z", stop
    return f"{padding}{raw if unsigned else to_signed(raw, 64)}", stop
