"""Two versions of one message. Binary holds a field's number, and JSON and text hold its name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.compare.compat.breaks import BINARY, JSON, TEXT, Break, effect, everywhere
from pywire.compare.compat.reserved import freed, removal
from pywire.compare.compat.sameness import meaning
from pywire.compare.compat.trial import json_form, spelt, type_effects
from pywire.errors import shown
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field, camel_case
from pywire.model.reserved import Reserved
from pywire.model.scalars import UNVALIDATED_STRING
from pywire.model.schema import Schema, full_name
from pywire.text.names import text_name
from pywire.wire import WireType


def pair_fields(old: Schema, new: Schema) -> dict[Field, Field]:
    """Each old field with the new one of its name or, failing that, of its number.

    Names come first, or two fields that swap their numbers would pass for two renamed ones.
    """
    pairs = {}
    for field in old.fields:
        heir = new.by_number.get(field.number)
        if field.name in new.by_name:
            pairs[field] = new.by_name[field.name]
        elif heir and heir.name not in old.by_name:
            pairs[field] = heir
    return pairs


def message_breaks(path: str, old: Schema, new: Schema) -> Iterator[Break]:
    """The changes to the message's own fields. A new one breaks nothing, unless it is required."""
    pairs, reserved = pair_fields(old, new), new.reservations
    for field in old.fields:
        for change, effects in _changes(old, new, field, pairs.get(field), reserved):
            if effects:
                yield Break(f"{path}.{field.name}", change, effects)
    paired = set(pairs.values())
    for field in new.fields:
        if field.required and field not in paired:
            yield Break(f"{path}.{field.name}", "added as required", _lacking(field, True))
    yield from _oneof_breaks(path, pairs, is_old_data=True)
    yield from _oneof_breaks(path, {after: before for before, after in pairs.items()}, False)
    yield from freed(path, old.reservations, reserved, {f.number: f.name for f in new.fields})
    yield from _reused_json_names(path, old, new)
    if old.message_set != new.message_set:
        change = "became a MessageSet" if new.message_set else "is no longer a MessageSet"
        yield Break(path, change, {BINARY: effect("an extension", "may not be read")})


def _changes(
    old: Schema, new: Schema, before: Field, after: Field | None, reserved: Reserved
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each way in which a field differs, with its effects, of which there may be none."""
    heir = new.by_number.get(before.number)
    fate = f"is taken for {heir.name}" if heir else "is not read"
    if after is None:
        change, effects = removal(reserved, before.name, before.number, fate)
        if not effects:
            change = "removed, and another field has its JSON name"
        for key in _json_keys(old, before):
            if key in new.by_json_key:
                effects[JSON] = effect(shown(key), f"is taken for {new.by_json_key[key].name}")
        yield "removed" if before.extension else change, effects
    else:
        if before.number != after.number:
            change = f"the number {before.number} became {after.number}"
            yield change, {BINARY: effect(shown(before.name), fate)}
        yield _name_change(before, after), _name_effects(old, new, before, after)
        if _encoding(before) != _encoding(after):
            yield f"{_type_name(before)} became {_type_name(after)}", type_effects(before, after)
        if _has_another_default(before, after):
            was, now = spelt(before, before.default), spelt(after, after.default)
            effects = everywhere(effect(f"an unset {before.name}", f"means {now}"))
            yield f"the default {was} became {now}", effects
        if before.required and after.required:
            yield "is required, and the members of its enum changed", _member_effects(before, after)
    if before.required != bool(after and after.required):
        change = "is no longer required" if before.required else "became required"
        yield change, _lacking(before, is_old_data=not before.required)


def _name_change(before: Field, after: Field) -> str:
    if before.name != after.name:
        return f"renamed to {after.name}"
    if before.json_name != after.json_name:
        return f"the JSON name {shown(before.json_name)} became {shown(after.json_name)}"
    return "has another name in text"


def _json_keys(schema: Schema, field: Field) -> list[str]:
    """JSON is written with a field's JSON name or, on request, with its own. Both are read.

    A key is left out if even the field's own schema takes it for another field.
    """
    return [key for key in (field.name, field.json_name) if schema.by_json_key[key] is field]


def _reused_json_names(path: str, old: Schema, new: Schema) -> Iterator[Break]:
    """New fields that answer to the JSON keys of a field that was removed in an earlier version."""
    for name in old.reservations.names:
        for key in dict.fromkeys([name, camel_case(name)]):
            field = new.by_json_key.get(key)
            if field and name in new.reservations and key not in old.by_json_key:
                sentence = (
                    f"{shown(key)} in data from before it was reserved is taken for {field.name}"
                )
                change = f"has the JSON name of the reserved {name}"
                yield Break(f"{path}.{field.name}", change, {JSON: sentence})


def _member_effects(before: Field, after: Field) -> dict[str, str]:
    """A closed enum does not read a member that it lacks, which leaves a required field unset."""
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
                effects[BINARY] = effect(value, "is found incomplete", is_old_data)
                if name not in reader.by_name:
                    effects[JSON] = effects[TEXT] = effect(value, "is refused", is_old_data)
        if not writer.closed and not effects:
            effects = everywhere(effect("a number with no name", "is refused", is_old_data))
            effects[BINARY] = effect("a number with no name", "is found incomplete", is_old_data)
    return effects


def _name_effects(old: Schema, new: Schema, before: Field, after: Field) -> dict[str, str]:
    """The effects of the names that each version writes, when the other version reads them."""
    effects = {}
    for writer, written, reader, meant in ((new, after, old, before), (old, before, new, after)):
        for key in _json_keys(writer, written):
            found = reader.by_json_key.get(key)
            if found is not meant:
                fate = f"is taken for {found.name}" if found else "is refused"
                effects[JSON] = effect(shown(key), fate, written is before)
        name = text_name(writer, written)
        if name not in (meant.name, text_name(reader, meant)):
            fate = "is skipped" if name in reader.reservations else "is refused"
            effects[TEXT] = effect(shown(name), fate, written is before)
    return effects


def _encoding(field: Field) -> tuple[Any, ...]:
    """All that decides how values are written, but for what is inside an enum or a message."""
    kind: object = field.scalar
    if isinstance(kind, EnumSchema):
        kind = EnumSchema, json_form(field.type)
    elif field.message:
        kind = json_form(field.message)
    return kind, field.repeated, field.group, field.entry and field.entry[0].scalar


def _type_name(field: Field) -> str:
    def name(part: Field) -> str:
        if part.scalar is UNVALIDATED_STRING:
            return "unchecked string"
        return part.scalar.name if part.scalar else full_name(part.type)

    if field.entry:
        return f"map<{name(field.entry[0])}, {name(field.entry[1])}>"
    return "repeated " * field.repeated + "group " * field.group + name(field)


def _has_another_default(before: Field, after: Field) -> bool:
    """A change between a number and a string, or of a member's number, is reported as that."""
    if before.default is None or after.default is None:
        return False
    if (before.wire_type is WireType.LEN) != (after.wire_type is WireType.LEN):
        return False
    is_spelt_alike = spelt(before, before.default) == spelt(after, after.default)
    return not is_spelt_alike and meaning(before.default) != meaning(after.default)


def _lacking(field: Field, is_old_data: bool) -> dict[str, str]:
    return everywhere(effect(f"a message without {field.name}", "is found incomplete", is_old_data))


def _oneof_breaks(path: str, pairs: dict[Field, Field], is_old_data: bool) -> Iterator[Break]:
    """Fields that a writer may set together, and that a reader has in one oneof."""
    first_members: dict[str, Field] = {}
    # Those that were in the oneof all along come first, so that the newcomers are the ones named.
    for written in sorted(pairs, key=lambda field: field.oneof != pairs[field].oneof):
        oneof = pairs[written].oneof
        first = first_members.setdefault(oneof, written) if oneof else written
        if first is not written and (first.oneof is None or first.oneof != written.oneof):
            both = f"a message with both {first.name} and {written.name}"
            effects = everywhere(effect(both, "is refused", is_old_data))
            effects[BINARY] = effect(both, "is read as having only one", is_old_data)
            when = "now" if is_old_data else "no longer"
            change = f"{when} shares the oneof {oneof} with {first.name}"
            yield Break(
                f"{path}.{(written if is_old_data else pairs[written]).name}", change, effects
            )
