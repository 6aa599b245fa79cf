"""Compares two versions of one enum.

The binary format stores a member's number, while JSON and text store the member's name.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from pywire.compare.compat.breaks import BINARY, JSON, TEXT, Break, effect, in_all_formats
from pywire.compare.compat.reserved import describe_removal
from pywire.errors import shown
from pywire.model.enums import EnumSchema
from pywire.model.reserved import Reserved


def enum_breaks(path: str, old: EnumSchema, new: EnumSchema, reserved: Reserved) -> Iterator[Break]:
    """Yield the breaking changes to an enum. `reserved` is what the new enum reserves.

    An added member is not reported here. It breaks only a required field that uses the enum, and
    `fields.py` checks for that.
    """
    for name, member in old.by_name.items():
        if found := _member_break(f"{path}.{name}", name, int(member), old, new, reserved):
            yield found
    if new.closed and not old.closed:
        number = next(n for n in count() if n not in old.names and n not in new.names)
        value = f"{number}, which has no name,"
        effects = in_all_formats(effect(value, "is refused"))
        effects[BINARY] = effect(value, "is not read")
        yield Break(path, "became a closed enum", effects)


def _member_break(
    path: str, name: str, number: int, old: EnumSchema, new: EnumSchema, reserved: Reserved
) -> Break | None:
    """Return the breaking change to the old member that has this name and number, if any."""
    name_at_number = new.names.get(number)
    if name_at_number:
        outcome = f"is read as {name_at_number}"
    elif new.closed:
        outcome = "is not read"
    else:
        outcome = f"is read as {number}"
    if name in new.by_name and new.by_name[name] != number:
        change = f"the number {number} became {int(new.by_name[name])}"
        return Break(path, change, {BINARY: effect(shown(name), outcome)})
    if name in new.by_name:
        effects = _written_name_effects(number, old, new) if old.names[number] == name else {}
        return Break(path, "is written under another name", effects) if effects else None
    # The old name is gone. If a new member has the old number, take that as a rename, unless the
    # old enum already had the new member's name under another number.
    if name_at_number and old.by_name.get(name_at_number, number) == number:
        effects = dict.fromkeys((JSON, TEXT), effect(shown(name), "is refused"))
        return Break(path, f"renamed to {name_at_number}", effects)
    change, effects = describe_removal(reserved, name, number, outcome)
    if not effects:
        change = "removed, and another member has its JSON name"
    for key in (name, old.json_names[number]):
        if new.by_json_name.get(key, number) != number:
            effects[JSON] = effect(shown(key), f"is read as {new.names[new.by_json_name[key]]}")
    return Break(path, change, effects) if effects else None


def _written_name_effects(number: int, old: EnumSchema, new: EnumSchema) -> dict[str, str]:
    """Return the effects in JSON and text of a change to the name that is written for `number`.

    The written name can change although the member keeps its name: an alias (another name for the
    same number) may now be declared first, or the member may have a new JSON name.
    """
    effects = {}
    for writer, reader in ((new, old), (old, new)):
        for format, written, known in (
            (JSON, writer.json_names[number], reader.by_json_name),
            (TEXT, writer.names[number], reader.by_name),
        ):
            if known.get(written) != number:
                outcome = "is refused"
                if written in known:
                    outcome = f"is read as {reader.names[known[written]]}"
                effects[format] = effect(shown(written), outcome, writer is old)
    return effects
