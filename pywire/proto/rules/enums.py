"""The rules of the language for an enum."""

from __future__ import annotations

from typing import Any

from pywire.model.fields import camel_case
from pywire.proto.linking.features import PROTO2
from pywire.proto.linking.symbols import Symbol
from pywire.proto.rules import numbers_and_names


def check_enum(enum: Symbol) -> None:
    """Raise `SchemaError` if the members or the reserved ranges of an enum break a rule."""
    members = enum.node.value
    if not members:
        raise enum.error("an enum needs at least one member")
    if enum.features["enum_type"] == "OPEN" and members[0].number:
        raise enum.error("the first member of an open enum must be 0", "number", members[0])
    allow_alias = enum.option("allow_alias")
    if not allow_alias:
        numbers_and_names.check_unique_numbers(
            enum, members, "; an alias needs option allow_alias = true"
        )
    unaliased = len({member.number for member in members}) == len(members)
    if allow_alias is not None and unaliased and enum.file.source:
        raise enum.error("allow_alias is set, but no two members share a number", "allow_alias")
    numbers_and_names.check_set_aside(
        enum, members, numbers_and_names.sorted_ranges(enum, enum.node.reserved_range)
    )
    numbers_and_names.check_limit(enum, "members", len(members), 1700)
    numbers_and_names.check_visibility(enum)
    if enum.file.edition != PROTO2 or not enum.option("deprecated_legacy_json_field_conflicts"):
        _check_bare_names(enum)


def _check_bare_names(enum: Symbol) -> None:
    """Raise `SchemaError` if two members could get the same name in generated code.

    Some generators drop the enum's name and change the case, so that both `COLOR_RED` and `RED` of
    the enum `Color` become `Red`. Members with the same number may clash.
    """
    prefix = enum.short_name.replace("_", "").lower()
    taken: dict[str, Any] = {}
    for member in enum.node.value:
        bare = camel_case("_" + _without_prefix((member.name or "").lower(), prefix))
        first = taken.setdefault(bare, member)
        if first.number != member.number:
            how = "once the enum's name and the letter case are dropped"
            raise enum.error(f"{first.name} and {member.name} are the same {how}", node=member)


def _without_prefix(name: str, prefix: str) -> str:
    """Remove `prefix` from `name`, ignoring underscores. Keep `name` if nothing would be left."""
    letters = [index for index, char in enumerate(name) if char != "_"]
    if len(letters) > len(prefix) and name.replace("_", "").startswith(prefix):
        return name[letters[len(prefix)] :]
    return name
