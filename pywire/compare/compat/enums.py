"""Two versions of one enum. Binary holds a member's number, and JSON and text hold its name."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from pywire.compare.compat.breaks import BINARY, JSON, TEXT, Break, effect, everywhere
from pywire.compare.compat.reserved import removal
from pywire.errors import shown
from pywire.model.enums import EnumSchema
from pywire.model.reserved import Reserved


def enum_breaks(path: str, old: EnumSchema, new: EnumSchema, reserved: Reserved) -> Iterator[Break]:
    """`reserved` is that of the new enum. Only a required field suffers from a new member."""
    for name, member in old.by_name.items():
        if found := _member_break(f"{path}.{name}", name, int(member), old, new, reserved):
            yield found
    if new.closed and not old.closed:
        number = next(n for n in count() if n not in old.names and n not in new.names)
        value = f"{number}, which has no name,"
        effects = everywhere(effect(value, "is refused")) | {BINARY: effect(value, "is not read")}
        yield Break(path, "became a closed enum", effects)


def _member_break(
    path: str, name: str, number: int, old: EnumSchema, new: EnumSchema, reserved: Reserved
) -> Break | None:
    heir = new.names.get(number)
    fate = "is not read" if new.closed and not heir else f"is read as {heir or number}"
    if name in new.by_name and new.by_name[name] != number:
        change = f"the number {number} became {int(new.by_name[name])}"
        return Break(path, change, {BINARY: effect(shown(name), fate)})
    if name in new.by_name:
        effects = _spelling_effects(number, old, new) if old.names[number] == name else {}
        return Break(path, "is written under another name", effects) if effects else None
    # The member that has its number now is this one renamed, unless it moved here from elsewhere.
    if heir and old.by_name.get(heir, number) == number:
        return Break(
            path,
            f"renamed to {heir}",
            dict.fromkeys((JSON, TEXT), effect(shown(name), "is refused")),
        )
    change, effects = removal(reserved, name, number, fate)
    if not effects:
        change = "removed, and another member has its JSON name"
    for key in (name, old.json_names[number]):
        if new.by_json_name.get(key, number) != number:
            effects[JSON] = effect(shown(key), f"is read as {new.names[new.by_json_name[key]]}")
    return Break(path, change, effects) if effects else None


def _spelling_effects(number: int, old: EnumSchema, new: EnumSchema) -> dict[str, str]:
    """A member that keeps its name may still get a new first alias, or a new name in JSON."""
    effects = {}
    for writer, reader in ((new, old), (old, new)):
        for format, written, known in (
            (JSON, writer.json_names[number], reader.by_json_name),
            (TEXT, writer.names[number], reader.by_name),
        ):
            if known.get(written) != number:
                fate = (
                    f"is read as {reader.names[known[written]]}"
                    if written in known
                    else "is refused"
                )
                effects[format] = effect(shown(written), fate, writer is old)
    return effects
