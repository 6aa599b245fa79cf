"""Reads and checks the option `[(pb.enumvalue.json).string = "name"]` of enum members.

From edition 2026, this option gives a member another name in JSON.
"""

from __future__ import annotations

import re
from typing import Any

from pywire import Message, optional
from pywire.binary.reader import decode
from pywire.errors import DecodeError, shown
from pywire.proto.linking.features import EDITION_2026, is_since
from pywire.proto.linking.symbols import Symbol
from pywire.schemas import google
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class _CustomOptions(Message):
    """Reads the option by its number, since a descriptor set may lack the file that declares it."""

    json: google.JsonEnumValueOptions | None = optional(998, lambda: google.JsonEnumValueOptions)


def set_json_names(enum: Symbol, cls: Any) -> None:
    """Give `cls`, the class of an enum, the JSON names that the members' options set."""
    if is_since(enum.file.edition, EDITION_2026):
        names = {member.short_name: _chosen_name(member) for member in enum.children}
        chosen = {name: json_name for name, json_name in names.items() if json_name is not None}
        _check(enum, chosen)
        cls.__schema__.set_json_names(chosen)


def _chosen_name(member: Symbol) -> str | None:
    try:
        option = decode(_CustomOptions, member.option("unknown_fields") or b"").json
    except DecodeError as error:
        raise member.error(f"its JSON name cannot be read: {error.reason}") from None
    return option.string if option else None


def _check(enum: Symbol, chosen: dict[str, str]) -> None:
    """Raise `SchemaError` if JSON could not tell the members apart by the names `chosen`."""
    by_json_name = {member.short_name: member for member in enum.children}
    by_number: dict[int, Symbol] = {}
    for member in enum.children:
        name, number = chosen.get(member.short_name), member.node.number or 0
        first = by_number.setdefault(number, member)
        if name != chosen.get(first.short_name):
            raise member.error(f"an alias must have the same JSON name as {first.short_name}")
        if name is None:
            continue
        if "\0" in name:
            raise member.error("a JSON name cannot hold a null character")
        if re.fullmatch(r"\s*[-+]?0*[0-9]{1,10}\s*", name) and int(float(name)) != number:
            raise member.error(f"the JSON name {shown(name)} looks like another number")
        other = by_json_name.setdefault(name, member)
        if (other.node.number or 0) != number:
            raise member.error(f"the JSON name {shown(name)} already means {other.short_name}")
