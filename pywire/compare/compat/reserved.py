"""Reserved numbers and names: a schema's promise that what was removed will not come back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from pywire.compare.compat.breaks import BINARY, JSON, TEXT, Break, effect
from pywire.errors import shown
from pywire.model.enums import EnumSchema
from pywire.model.reserved import Reserved
from pywire.proto.registry import LoadedRegistry
from pywire.proto.rules.numbers_and_names import reservations_of


def removal(reserved: Reserved, name: str, number: int, fate: str) -> tuple[str, dict[str, str]]:
    """The change and its effects, of which there are none if old values are given up.

    To reserve the number says that of binary, and to reserve the name says it of the others.
    """
    unreserved, effects = [], {}
    if number not in reserved:
        unreserved.append("number")
        effects[BINARY] = effect(shown(name), fate)
    if name not in reserved:
        unreserved.append("name")
        effects[JSON] = effects[TEXT] = effect(shown(name), "is refused")
    return f"removed without reserving its {' and '.join(unreserved)}", effects


def freed(path: str, old: Reserved, new: Reserved, used: Mapping[int, str]) -> Iterator[Break]:
    """What is no longer reserved. `used` has the names that the new type gives to its numbers."""
    older = "a value in data from before it was reserved"
    reused = {number: span for number in used if (span := old.span_of(number))}
    for number in reused:
        change = f"has the number {number}, which was reserved"
        yield Break(
            f"{path}.{used[number]}", change, {BINARY: f"{older} is read as {used[number]}"}
        )
    reported = set(reused.values())
    for span in old.spans:
        kept = new.span_of(span.start)
        if span not in reported and not (kept and kept.stop >= span.stop):
            change = f"the number {kept.stop if kept else span.start} is no longer reserved"
            yield Break(path, change, {BINARY: f"{older} is misread once the number is used again"})
    for name in old.names:
        if name not in new.names:
            effects = dict.fromkeys((JSON, TEXT), f"{older} is misread once the name is used again")
            yield Break(path, f"the name {name} is no longer reserved", effects)


def reserved_in_enum(enum: EnumSchema) -> Reserved | None:
    """What a loaded enum reserves. An enum that is declared in Python cannot reserve: `None`."""
    if isinstance(enum.registry, LoadedRegistry):
        return reservations_of(enum.registry.scopes.by_name[enum.name])
    return None
