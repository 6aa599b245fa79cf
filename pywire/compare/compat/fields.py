"""Compares two versions of one message.

The binary format stores a field's number, while JSON and text store the field's name.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.compare.compat.breaks import BINARY, JSON, TEXT, Break, effect, in_all_formats
from pywire.compare.compat.reserved import describe_removal, unreserved_breaks
from pywire.compare.compat.sameness import comparable
from pywire.compare.compat.type_changes import format_value, special_json_name, type_effects
from pywire.errors import shown
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field, camel_case
from pywire.model.reserved import Reserved
from pywire.model.scalars import UNVALIDATED_STRING
from pywire.model.schema import Schema, full_name
from pywire.text.names import text_name
from pywire.wire import WireType

_INCOMPLETE = "is seen as lacking a required field"


def pair_fields(old: Schema, new: Schema) -> dict[Field, Field]:
    """Map each old field to the new field with the same name or, failing that, the same number.

    Names are matched first. Otherwise two fields that swap their numbers would look like two
    renamed fields.
    """
    pairs = {}
    for field in old.fields:
        field_at_number = new.by_number.get(field.number)
        if field.name in new.by_name:
            pairs[field] = new.by_name[field.name]
        elif field_at_number and field_at_number.name not in old.by_name:
            pairs[field] = field_at_number
    return pairs


def message_breaks(path: str, old: Schema, new: Schema) -> Iterator[Break]:
    """Yield the breaking changes to the fields of one message, but not to the types they use.

    Adding a field is safe, unless the field is required or reuses a reserved number or name.
    """
    pairs, reserved = pair_fields(old, new), new.reservations
    for field in old.fields:
        for change, effects in _field_changes(old, new, field, pairs.get(field), reserved):
            if effects:
                yield Break(f"{path}.{field.name}", change, effects)
    paired = set(pairs.values())
    for field in new.fields:
        if field.required and field not in paired:
            effects = _missing_required_effects(field, is_old_data=True)
            yield Break(f"{path}.{field.name}", "added as required", effects)
    yield from _oneof_breaks(path, pairs, is_old_data=True)
    new_to_old = {after: before for before, after in pairs.items()}
    yield from _oneof_breaks(path, new_to_old, is_old_data=False)
    yield from unreserved_breaks(
        path, old.reservations, reserved, {f.number: f.name for f in new.fields}
    )
    yield from _reused_json_names(path, old, new)
    if old.message_set != new.message_set:
        change = "became a MessageSet" if new.message_set else "is no longer a MessageSet"
        yield Break(path, change, {BINARY: effect("an extension", "may not be read")})


def _field_changes(
    old: Schema, new: Schema, before: Field, after: Field | None, reserved: Reserved
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield a description and the effects of each possible change to the field `before`.

    `after` is the field's new version, or `None` if the field was removed. Where the effects are
    empty, nothing breaks, and the caller drops the description.
    """
    field_at_number = new.by_number.get(before.number)
    outcome = f"is read as the field {field_at_number.name}" if field_at_number else "is not read"
    if after is None:
        change, effects = describe_removal(reserved, before.name, before.number, outcome)
        if not effects:
            change = "removed, and another field has its JSON name"
        for key in _json_keys(old, before):
            if key in new.by_json_key:
                effects[JSON] = effect(
                    shown(key), f"is read as the field {new.by_json_key[key].name}"
                )
        yield "removed" if before.extension else change, effects
    else:
        if before.number != after.number:
            change = f"the number {before.number} became {after.number}"
            yield change, {BINARY: effect(shown(before.name), outcome)}
        yield _name_change(before, after), _name_effects(old, new, before, after)
        if _encoding(before) != _encoding(after):
            yield f"{_type_name(before)} became {_type_name(after)}", type_effects(before, after)
        if _has_another_default(before, after):
            was, now = format_value(before, before.default), format_value(after, after.default)
            effects = in_all_formats(effect(f"an unset {before.name}", f"means {now}"))
            yield f"the default {was} became {now}", effects
        if before.required and after.required:
            yield (
                "is required, and the members of its enum changed",
                _required_enum_effects(before, after),
            )
    is_required_now = after is not None and after.required
    if before.required != is_required_now:
        change = "is no longer required" if before.required else "became required"
        yield change, _missing_required_effects(before, is_old_data=not before.required)


def _name_change(before: Field, after: Field) -> str:
    if before.name != after.name:
        return f"renamed to {after.name}"
    if before.json_name != after.json_name:
        return f"the JSON name {shown(before.json_name)} became {shown(after.json_name)}"
    return "has another name in text"


def _json_keys(schema: Schema, field: Field) -> list[str]:
    """Return the keys that a field can have in JSON: its declared name and its JSON name.

    A writer may use either key, and a reader accepts both. A key is left out if `schema` itself
    reads that key as another field.
    """
    return [key for key in (field.name, field.json_name) if schema.by_json_key[key] is field]


def _reused_json_names(path: str, old: Schema, new: Schema) -> Iterator[Break]:
    """Yield a break for each field that has taken over the JSON key of a reserved name.

    For example, if `user_id` is reserved and a field `userId` is added, then data from before
    `user_id` was removed is read into the new field.
    """
    for name in old.reservations.names:
        for key in dict.fromkeys([name, camel_case(name)]):
            field = new.by_json_key.get(key)
            if field and name in new.reservations and key not in old.by_json_key:
                outcome = f"is read as the field {field.name}"
                sentence = f"{shown(key)} in data from before it was reserved {outcome}"
                change = f"has the JSON name of the reserved {name}"
                yield Break(f"{path}.{field.name}", change, {JSON: sentence})


def _required_enum_effects(before: Field, after: Field) -> dict[str, str]:
    """Return the effects on a required field when the members of its enum change.

    A closed enum accepts only the numbers that it declares. Any other number leaves the field
    unset, so the reader finds that a required field is missing.
    """
    effects = {}
    for written, read in ((after, before), (before, after)):
        writer, reader = written.scalar, read.scalar
        if not (
            isinstance(writer, EnumSchema) and isinstance(reader, EnumSchema) and reader.closed
        ):
            continue
        is_old_data = written is before
        for number, name in writer.names.items():
            if number not in reader.names:
                value = f"a message with {name}"
                effects[BINARY] = effect(value, _INCOMPLETE, is_old_data)
                if name not in reader.by_name:
                    effects[JSON] = effects[TEXT] = effect(value, "is refused", is_old_data)
        if not writer.closed and not effects:
            effects = in_all_formats(effect("a number with no name", "is refused", is_old_data))
            effects[BINARY] = effect("a number with no name", _INCOMPLETE, is_old_data)
    return effects


def _name_effects(old: Schema, new: Schema, before: Field, after: Field) -> dict[str, str]:
    """Return the effects in JSON and text when each version reads the other's name for a field."""
    effects = {}
    for writer, written, reader, intended in ((new, after, old, before), (old, before, new, after)):
        for key in _json_keys(writer, written):
            found = reader.by_json_key.get(key)
            if found is not intended:
                outcome = f"is read as the field {found.name}" if found else "is refused"
                effects[JSON] = effect(shown(key), outcome, written is before)
        name = text_name(writer, written)
        if name not in (intended.name, text_name(reader, intended)):
            outcome = "is skipped" if name in reader.reservations else "is refused"
            effects[TEXT] = effect(shown(name), outcome, written is before)
    return effects


def _encoding(field: Field) -> tuple[Any, ...]:
    """Return the properties of a field that decide how its values are written.

    The members of an enum and the fields of a message are left out, and compared separately.
    """
    kind: object = field.scalar
    if isinstance(kind, EnumSchema):
        kind = EnumSchema, special_json_name(field.type)
    elif field.message:
        kind = special_json_name(field.message)
    key_type = field.entry[0].scalar if field.entry else None
    return kind, field.repeated, field.group, key_type


def _type_name(field: Field) -> str:
    def name(part: Field) -> str:
        if part.scalar is UNVALIDATED_STRING:
            return "unchecked string"
        return part.scalar.name if part.scalar else full_name(part.type)

    if field.entry:
        return f"map<{name(field.entry[0])}, {name(field.entry[1])}>"
    element = f"group {name(field)}" if field.group else name(field)
    return f"repeated {element}" if field.repeated else element


def _has_another_default(before: Field, after: Field) -> bool:
    """Whether a change of the field's default value should be reported.

    Two cases are reported elsewhere, and so give false here: the type changed between a number and
    a string, or the default is the same enum member with a new number.
    """
    if before.default is None or after.default is None:
        return False
    if (before.wire_type is WireType.LEN) != (after.wire_type is WireType.LEN):
        return False
    is_printed_alike = format_value(before, before.default) == format_value(after, after.default)
    return not is_printed_alike and comparable(before.default) != comparable(after.default)


def _missing_required_effects(field: Field, is_old_data: bool) -> dict[str, str]:
    return in_all_formats(effect(f"a message without {field.name}", _INCOMPLETE, is_old_data))


def _oneof_breaks(path: str, pairs: dict[Field, Field], is_old_data: bool) -> Iterator[Break]:
    """Yield a break for fields that a writer may set together, but a reader has in one oneof.

    At most one field of a oneof may be set. `pairs` maps the writer's fields to the reader's.
    """
    first_members: dict[str, Field] = {}
    # Visit first the fields whose oneof is the same in both versions, so that a break is reported
    # at the field that moved.
    for written in sorted(pairs, key=lambda field: field.oneof != pairs[field].oneof):
        oneof = pairs[written].oneof
        if not oneof:
            continue
        first = first_members.setdefault(oneof, written)
        writer_may_set_both = first.oneof is None or first.oneof != written.oneof
        if first is not written and writer_may_set_both:
            both = f"a message with both {first.name} and {written.name}"
            effects = in_all_formats(effect(both, "is refused", is_old_data))
            effects[BINARY] = effect(both, "is read as having only one", is_old_data)
            when = "now" if is_old_data else "no longer"
            change = f"{when} shares the oneof {oneof} with {first.name}"
            old_field = written if is_old_data else pairs[written]
            yield Break(f"{path}.{old_field.name}", change, effects)
