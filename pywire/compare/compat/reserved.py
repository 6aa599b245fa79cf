"""Checks reserved numbers and names.

A schema reserves the number and the name of a removed field or enum member, so that nobody uses
them again.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from pywire.compare.compat.breaks import BINARY, JSON, TEXT, Break, effect
from pywire.errors import shown
from pywire.model.enums import EnumSchema
from pywire.model.reserved import Reserved
from pywire.proto.registry import LoadedRegistry
from pywire.proto.rules.numbers_and_names import reservations_of


def describe_removal(
    reserved: Reserved, name: str, number: int, outcome: str
) -> tuple[str, dict[str, str]]:
    """Return the description and the effects of removing a field or an enum member.

    Reserving declares that the old values are no longer wanted. So there is no effect in binary if
    the number is reserved, and no effect in JSON and text if the name is reserved. `outcome` says
    what happens to an old binary value, such as "is not read".
    """
    unreserved, effects = [], {}
    if number not in reserved:
        unreserved.append("number")
        effects[BINARY] = effect(shown(name), outcome)
    if name not in reserved:
        unreserved.append("name")
        effects[JSON] = effects[TEXT] = effect(shown(name), "is refused")
    return f"removed without reserving its {' and '.join(unreserved)}", effects


def unreserved_breaks(
    path: str, old: Reserved, new: Reserved, used: Mapping[int, str]
) -> Iterator[Break]:
    """Yield a break for the numbers and names that were reserved and no longer are.

    `used` maps each number in the new message or enum to the name of its field or member.
    """
    older = "a value in data from before it was reserved"
    reported = set()
    for number, name in used.items():
        if span := old.span_of(number):
            reported.add(span)
            change = f"has the number {number}, which was reserved"
            yield Break(f"{path}.{name}", change, {BINARY: f"{older} is read as {name}"})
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
    """Return the numbers and names that an enum reserves.

    Return `None` for an enum that is declared in Python, which has no way to reserve them.
    """
    if isinstance(enum.registry, LoadedRegistry):
        return reservations_of(enum.registry.scopes.by_name[enum.name])
    return None
