"""Describe the value of a part as text.

A reading is the value interpreted as one type. With no schema, several types may fit, so a part has
several readings, the likeliest first.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from pywire.binary.packed import read_packed_values
from pywire.binary.schemaless import has_no_controls, is_text, is_utf8
from pywire.errors import DecodeError, counted
from pywire.lab.dissection import as_message, packed_values, payload_of
from pywire.lab.inference.number_types import is_likely_float
from pywire.lab.literals import FIXED_BITS, FLOATS, shortest_float, write_string
from pywire.lab.parts import Part
from pywire.model import scalars
from pywire.model.enums import EnumSchema
from pywire.model.scalars import Float, Scalar, String
from pywire.wire import WireType, encode_varint

_INTEGERS = {
    WireType.VARINT: (scalars.INT64, scalars.UINT64),
    WireType.I32: (scalars.SFIXED32, scalars.FIXED32),
    WireType.I64: (scalars.SFIXED64, scalars.FIXED64),
}
"""For each wire type, the signed and the unsigned type that show all of its bits."""

_PACKED: list[Scalar[Any]] = [
    *FLOATS.values(),
    *(scalars.INT64, scalars.SINT64, scalars.FIXED32, scalars.FIXED64),
]
_SAMPLED_BYTES = 256
_BYTES_WITH_TOP_BIT = bytes(range(0x80, 0x100))


class Reading(NamedTuple):
    """One way to understand a part."""

    type: str
    """The type that the bytes are read as, such as `sint64`, `packed float` or a message's name."""
    value: str
    phrase: str = ""
    """The text for this reading when it is listed as an alternative, as in "(or zigzag 75)".

    Empty if the reading is not worth mentioning.
    """
    is_message: bool = False


class DisplayLimits(NamedTuple):
    """How much of a long string, and of a long list, is shown."""

    characters: int
    elements: int


SHORT = DisplayLimits(48, 8)
WHOLE = DisplayLimits(2**63 - 1, 2**63 - 1)


def readings(
    data: bytes, part: Part, limits: DisplayLimits, unlikely: bool = False
) -> list[Reading]:
    """Return the ways to read an opened part, likeliest first. With a schema there is only one.

    With `unlikely`, the result also has the packed lists that are valid but improbable.
    """
    if part.wire_type is WireType.SGROUP:
        name = _message_name(part) or "group"
        return [Reading(name, name, is_message=True)]
    if part.has_length and part.field:
        return [_declared_payload(data, part, limits)]
    if part.has_length:
        return _payload_readings(data, part, limits, unlikely)
    if not part.is_well_formed or part.wire_type is None:
        size = part.stop - part.payload_start
        return [Reading("", counted(size, "unreadable byte"))] if size else []
    if part.wire_type is WireType.EGROUP:
        return [Reading("", "end of group")]
    if part.field and part.field.scalar:
        return [_number(part.field.scalar, part.value)]
    return _number_readings(part, part.wire_type)


def _number_readings(part: Part, wire_type: WireType) -> list[Reading]:
    raw = part.value
    signed_type, unsigned_type = _INTEGERS[wire_type]
    signed = _number(signed_type, raw, "integer")
    unsigned = _number(unsigned_type, raw, "unsigned" if signed_type.from_raw(raw) < 0 else "")
    if wire_type is WireType.VARINT:
        found = [signed, unsigned, _number(scalars.SINT64, raw, "zigzag" if raw else "")]
        if raw < 2:
            found.append(_number(scalars.BOOL, raw))
        if scalars.INT32.from_raw(raw) != signed_type.from_raw(raw):
            found += [
                _number(each, raw) for each in (scalars.INT32, scalars.UINT32, scalars.SINT32)
            ]
        return found
    bits = FIXED_BITS[wire_type]
    real = _number(FLOATS[bits], raw, FLOATS[bits].name)
    if part.guessed_scalar:
        is_float = isinstance(part.guessed_scalar, Float)
    else:
        is_float = is_likely_float(raw, bits)
    return [real, signed, unsigned] if is_float else [signed, unsigned, real]


def _number(scalar: Scalar[Any], raw: int, label: str = "") -> Reading:
    """Read `raw` as the type `scalar`.

    With a `label`, the reading gets a phrase, so that it can be listed as an alternative.
    """
    value = _value_text(scalar, scalar.from_raw(raw))
    return Reading(_type_name(scalar), value, f"{label} {value}" if label else "")


def _declared_payload(data: bytes, part: Part, limits: DisplayLimits) -> Reading:
    """Return the reading of a payload as the type that the schema declares."""
    size = counted(part.value, "byte")
    if name := _message_name(part):
        return Reading(name, f"{name}, {size}", is_message=True)
    assert part.field and part.field.scalar
    scalar = part.field.scalar
    values = packed_values(data, part)
    if values is not None:
        left_out = len(values) - limits.elements
        ending = f"... {left_out} more" if left_out > 0 else ""
        return Reading(f"packed {_type_name(scalar)}", _list(scalar, values, limits, ending))
    if isinstance(scalar, String):
        return Reading("string", _string(data, part, limits))
    is_readable = is_text([payload_of(data, part)])
    return Reading("bytes", _string(data, part, limits) if is_readable else size)


def _payload_readings(
    data: bytes, part: Part, limits: DisplayLimits, unlikely: bool
) -> list[Reading]:
    """Return the readings of a payload that has no declared type, likeliest first."""
    if not part.value:
        empty = Reading("message", "an empty message", "an empty message")
        return [Reading("string", '""'), empty, Reading("bytes", "0 bytes")]
    payload, size = payload_of(data, part), counted(part.value, "byte")
    if not payload:  # The data ends just after the length.
        return []
    by_kind = {}
    if is_utf8(payload):
        text = _string(data, part, limits if part.kind == "string" else SHORT)
        by_kind["string"] = Reading("string", text, text if has_no_controls(payload) else "")
    children = part.children or as_message(data, part)
    if children:
        phrase = f"a message of {counted(len(children), 'field')}" if part.is_well_formed else ""
        by_kind["message"] = Reading("message", f"message, {size}", phrase, is_message=True)
    by_kind["bytes"] = Reading("bytes", size)
    first = by_kind.pop(part.kind)
    lists = _packed_readings(data, part, unlikely) if part.is_well_formed else {}
    if part.guessed_scalar in lists:
        return [lists.pop(part.guessed_scalar), first, *by_kind.values(), *lists.values()]
    return [first, *by_kind.values(), *lists.values()]


def _packed_readings(data: bytes, part: Part, unlikely: bool) -> dict[Scalar[Any] | None, Reading]:
    """Return a reading for each type of packed list that the payload's first bytes could be."""
    found: dict[Scalar[Any] | None, Reading] = {}
    start = data[part.payload_start : min(part.stop, part.payload_start + _SAMPLED_BYTES)]
    for scalar in _PACKED:
        is_guessed = scalar is part.guessed_scalar
        # Any ASCII text is also a valid list of varints. So suggest varints only if the payload
        # looks like neither a string nor a message.
        is_last_resort = scalar is scalars.INT64 and part.kind == "bytes"
        is_candidate = isinstance(scalar, Float) or is_last_resort
        may_be_likely = is_candidate and not part.kind_is_from_samples
        if not (unlikely or is_guessed or may_be_likely):
            continue
        values = _unpacked(scalar, start, part, data[part.stop - 1])
        if not values:
            continue
        is_likely = is_guessed or (may_be_likely and _are_likely(scalar, values, start))
        if is_likely or unlikely:
            is_cut = len(values) > SHORT.elements
            text = _list(scalar, values, SHORT, "..." if is_cut else "")
            plural = "varints" if scalar is scalars.INT64 else f"{scalar.name}s"
            phrase = f"packed {plural} {text}" if is_likely else ""
            found[scalar] = Reading(f"packed {scalar.name}", text, phrase)
    return found


def _unpacked(scalar: Scalar[Any], start: bytes, part: Part, last_byte: int) -> list[Any]:
    """Decode `start`, the first bytes of a payload, as a packed list of `scalar`.

    Returns an empty list if the payload cannot be a list of that type.
    """
    if scalar.wire_type in FIXED_BITS:
        if part.value % (FIXED_BITS[scalar.wire_type] // 8):
            return []
    elif last_byte >= 0x80:
        return []
    else:
        start = start.rstrip(_BYTES_WITH_TOP_BIT)
    try:
        return read_packed_values(scalar, start, 0, len(start))
    except DecodeError:
        return []


def _are_likely(scalar: Scalar[Any], values: list[Any], start: bytes) -> bool:
    """Whether `values` are plausible as a packed list.

    Floats must pass `is_likely_float` and not all be zero. Varints must have no padding.
    """
    if isinstance(scalar, Float):
        bits = FIXED_BITS[scalar.wire_type]
        return any(values) and all(is_likely_float(scalar.to_raw(value), bits) for value in values)
    return start.startswith(b"".join(map(encode_varint, values)))


def _message_name(part: Part) -> str:
    if part.field and part.field.entry:
        return "map entry"
    if part.field and part.field.message:
        return part.field.message.__schema__.name.rpartition(".")[2]
    return ""


def _type_name(scalar: Scalar[Any]) -> str:
    return "enum" if isinstance(scalar, EnumSchema) else scalar.name


def _value_text(scalar: Scalar[Any], value: Any) -> str:
    if isinstance(scalar, EnumSchema):
        if value in scalar.names:
            return f"{scalar.names[value]} ({value:d})"
        return f"{value:d} (not in {scalar.name})"
    if isinstance(scalar, Float):
        return str(shortest_float(value, FIXED_BITS[scalar.wire_type]))
    return str(value).lower()


def _list(scalar: Scalar[Any], values: list[Any], limits: DisplayLimits, ending: str) -> str:
    items = [_value_text(scalar, value) for value in values[: limits.elements]]
    if ending:
        items.append(ending)
    return f"[{', '.join(items)}]"


def _string(data: bytes, part: Part, limits: DisplayLimits) -> str:
    stop = min(part.stop, part.payload_start + limits.characters)
    for _ in range(3):  # Do not stop in the middle of a character.
        if stop < part.stop and data[stop] & 0xC0 == 0x80:
            stop += 1
    text = write_string(data[part.payload_start : stop])
    return text if stop == part.stop else f"{text}... {counted(part.value, 'byte')}"
