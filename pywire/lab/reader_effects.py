"""Work out what a decoder that has the schema would do with each field in the bytes.

A decoder may set a field, add to a list, overwrite an earlier value, or keep the bytes as an
unknown field.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pywire.errors import DecodeError
from pywire.lab.parts import Part
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.wire import WireType, iter_fields

KEPT_AS_UNKNOWN = "kept as unknown"


def match_with_fields(data: bytes, parts: list[Part], fields: Mapping[int, Field]) -> None:
    """Set the `field`, `key`, `note` and `merged_parts` of all the parts of one message."""
    elements: Counter[Field] = Counter()
    parts_by_target: dict[object, list[Part]] = {}
    for part in parts:
        field = fields.get(part.number)
        if field and (part.wire_type is field.wire_type or (field.packable and part.has_length)):
            part.field = field
        if part.field is None:
            if part.is_well_formed and part.wire_type is not WireType.EGROUP:
                part.note = KEPT_AS_UNKNOWN
        elif (
            part.is_well_formed
            and not part.has_length
            and _is_refused_by_enum(part.field, part.value)
        ):
            part.note = KEPT_AS_UNKNOWN
        elif part.field.entry:
            _read_entry(data, part)
            if part.is_well_formed and not part.note:
                _merge_or_overwrite(parts_by_target, (part.field, part.key), part)
        elif not part.field.repeated:
            if part.is_well_formed:
                _merge_or_overwrite(parts_by_target, part.field.oneof or part.field, part)
        elif not part.field.packable:
            part.key = elements[part.field]
            elements[part.field] += 1


def describe_effect(part: Part) -> str:
    """Return a sentence or two that tell the user what a decoder does with a part."""
    field = part.field
    if part.fault:
        return "A reader stops here with an error."
    if part.wire_type is WireType.EGROUP:
        return "A reader ends the group here."
    if part.note == KEPT_AS_UNKNOWN:
        return f"{_why_unknown(field)} So a reader keeps these bytes as an unknown field."
    if field is None:
        return "The wire type tells a reader where the value ends. Only a schema tells its meaning."
    effect = f"A reader {_effect_on_field(part, field)}."
    if part.overwritten_at is not None:
        return f"{effect} The field at offset {part.overwritten_at} then takes its place."
    return effect


def _merge_or_overwrite(
    parts_by_target: dict[object, list[Part]], target: object, part: Part
) -> None:
    """Record that `part` sets `target`, which is a singular field, a oneof, or one key of a map.

    `parts_by_target` maps each target to the parts that supply its current value. If the same
    message field occurs again, the new part is merged with the earlier parts. In every other case,
    the earlier parts are marked as overwritten.
    """
    earlier = parts_by_target.get(target, [])
    field = part.field
    is_sub_message = field and field.message and not field.entry
    if is_sub_message and earlier and earlier[0].field is field:
        part.note = f"merged with offset {earlier[0].start}"
        earlier.append(part)
        earlier[0].merged_parts = part.merged_parts = earlier
        return
    for overwritten in earlier:
        overwritten.note = f"overwritten at offset {part.start}"
        overwritten.overwritten_at = part.start
    parts_by_target[target] = [part]


def _read_entry(data: bytes, part: Part) -> None:
    """Set `part.key` to the key of a map entry.

    The entry is marked as an unknown field if it holds anything besides a key and a value, or if
    its value is a number that a closed enum lacks.
    """
    assert part.field and part.field.entry
    key_field, value_field = part.field.entry
    key: Any = key_field.default if part.is_well_formed else None
    with suppress(DecodeError, UnicodeDecodeError):
        for number, wire_type, value in iter_fields(
            memoryview(data)[part.payload_start : part.stop]
        ):
            if key_field.scalar and (number, wire_type) == (1, key_field.wire_type):
                key = key_field.scalar.from_raw(
                    bytes(value) if wire_type is WireType.LEN else value
                )
                continue
            is_value = (number, wire_type) == (2, value_field.wire_type)
            if not is_value or _is_refused_by_enum(value_field, value):
                part.note = KEPT_AS_UNKNOWN
    part.key = key


def _is_refused_by_enum(field: Field, raw: int) -> bool:
    """Whether the field has a closed enum, which has no member with this number."""
    enum = field.scalar
    return isinstance(enum, EnumSchema) and not enum.admits(enum.from_raw(raw))


def _why_unknown(field: Field | None) -> str:
    if field is None:
        return "The schema has no field with this number and this wire type."
    if field.entry:
        return "This map entry has an unexpected field or an unknown enum value."
    return "The enum is closed, and has no member with this number."


def _effect_on_field(part: Part, field: Field) -> str:
    if field.entry:
        return f"stores this entry's value under its key in the map {field.name}"
    if field.packable and part.has_length:
        return f"adds all these values to the list {field.name}"
    if field.repeated:
        return f"adds this value to the list {field.name}"
    if part.merged_parts and part is not part.merged_parts[0]:
        return f"merges these fields into the {field.name} from offset {part.merged_parts[0].start}"
    if field.oneof:
        return f"sets {field.name}, and clears any other member of the oneof {field.oneof}"
    return f"sets {field.name}"
