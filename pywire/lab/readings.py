"""The value of a part in words. With no schema there are several readings, likeliest first."""

from __future__ import annotations

import math
from typing import Any

from pywire.binary.packed import unpack
from pywire.errors import DecodeError
from pywire.lab.dissection import as_message, is_text, packed_values
from pywire.lab.literals import FIXED_BITS, FLOATS, shortest_float, write_string
from pywire.lab.parts import Part
from pywire.model.enums import EnumSchema
from pywire.model.scalars import INT64, Float, Scalar, String
from pywire.wire import WireType, decode_zigzag, encode_varint, to_signed

_SHOWN_CHARACTERS = 48
_SHOWN_ELEMENTS = 8
_SAMPLED_BYTES = 256


def is_likely_float(pattern: int, bits: int) -> bool:
    """Whether a fixed-width value is a float of an everyday size. Small integers are not."""
    size = abs(FLOATS[bits].from_raw(pattern))
    return size in (0, math.inf) or 1e-12 <= size <= 1e12


def readings(data: bytes, part: Part, full: bool) -> list[str]:
    """What a part holds. `full` leaves long values unshortened."""
    if part.wire_type is WireType.SGROUP:
        return [_message_name(part) or "group"]
    if part.has_length:
        return _payload_readings(data, part, full)
    if not part.whole or part.wire_type is None:
        return [_count(part.stop - part.payload, "unreadable byte")] * (part.stop > part.payload)
    if part.wire_type is WireType.EGROUP:
        return ["end of group"]
    if part.field and part.field.scalar:
        return [_value(part.field.scalar, part.field.scalar.from_raw(part.value))]
    if part.wire_type is WireType.VARINT:
        signed = to_signed(part.value, 64)
        unsigned = [f"unsigned {part.value}"] if signed < 0 else []
        zigzag = [f"zigzag {decode_zigzag(part.value)}"] if part.value else []
        return [str(signed), *unsigned, *zigzag]
    return _fixed_readings(part.value, FIXED_BITS[part.wire_type])


def _fixed_readings(pattern: int, bits: int) -> list[str]:
    signed = to_signed(pattern, bits)
    unsigned = [f"unsigned {pattern}"] if signed < 0 else []
    real = _value(FLOATS[bits], FLOATS[bits].from_raw(pattern))
    if is_likely_float(pattern, bits):
        return [real, f"integer {signed}", *unsigned]
    return [str(signed), *unsigned, f"{FLOATS[bits].name} {real}"]


def _payload_readings(data: bytes, part: Part, full: bool) -> list[str]:
    size = _count(part.value, "byte")
    if name := _message_name(part):
        return [f"{name}, {size}"]
    if part.field and part.field.scalar:
        values = packed_values(data, part)
        if values is not None:
            return [_list(part.field.scalar, values, full)]
        textual = isinstance(part.field.scalar, String) or is_text(data, part)
        return [_string(data, part, full) if textual else size]
    if not part.value:
        return ['""', "an empty message"]
    text = [_string(data, part, full)] if is_text(data, part) else []
    if part.inside:
        return [f"message, {size}", *text]
    if not part.whole:
        return text or [size]
    if text:
        inner = as_message(data, part)
        return [*text, f"a message of {_count(len(inner), 'field')}"] if inner else text
    return [size, *_packed_readings(data, part)]


def _packed_readings(data: bytes, part: Part) -> list[str]:
    """Lists of numbers that the start of a payload could be."""
    found = []
    stop = min(part.stop, part.payload + _SAMPLED_BYTES)
    for bits, scalar in FLOATS.items():
        if part.value % (bits // 8) == 0:
            values = unpack(scalar, data, part.payload, stop)
            if any(values) and all(is_likely_float(scalar.to_raw(v), bits) for v in values):
                found.append(f"packed {scalar.name}s {_list(scalar, values, False, counted=False)}")
    if data[part.stop - 1] < 0x80:
        sample = data[part.payload : stop].rstrip(bytes(range(0x80, 0x100)))
        try:
            values = unpack(INT64, sample, 0, len(sample))
        except DecodeError:
            return found
        if values and b"".join(map(encode_varint, values)) == sample:
            found.append(f"packed varints {_list(INT64, values, False, counted=False)}")
    return found


def _message_name(part: Part) -> str:
    if part.field and part.field.entry:
        return "map entry"
    if part.field and part.field.message:
        return part.field.message.__schema__.name.rpartition(".")[2]
    return ""


def _value(scalar: Scalar[Any], value: Any) -> str:
    if isinstance(scalar, EnumSchema):
        if value in scalar.names:
            return f"{scalar.names[value]} ({value:d})"
        return f"{value:d} (not in {scalar.name})"
    if isinstance(scalar, Float):
        return str(shortest_float(value, FIXED_BITS[scalar.wire_type]))
    return str(value).lower()


def _list(scalar: Scalar[Any], values: list[Any], full: bool, counted: bool = True) -> str:
    items = [_value(scalar, value) for value in (values if full else values[:_SHOWN_ELEMENTS])]
    if left_out := len(values) - len(items):
        items.append(f"... {left_out} more" if counted else "...")
    return f"[{', '.join(items)}]"


def _string(data: bytes, part: Part, full: bool) -> str:
    stop = part.stop if full else min(part.stop, part.payload + _SHOWN_CHARACTERS)
    for _ in range(3):  # Do not stop in the middle of a character.
        if stop < part.stop and data[stop] & 0xC0 == 0x80:
            stop += 1
    text = write_string(data[part.payload : stop])
    return text if stop == part.stop else f"{text}... {_count(part.value, 'byte')}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
