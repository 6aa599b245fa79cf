"""What both directions share: a field's key, and the walk through its list or map."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from pywire.errors import EncodeError, shown
from pywire.model.fields import Field
from pywire.wire.limits import TOO_DEEP

Convert: TypeAlias = Callable[[Any, int], Any]
"""From a value, and the number of levels that may lie below it, to a checked value."""


def key_of(field: Field) -> str:
    """The attribute or, for an extension, the full name in square brackets."""
    return field.name if field.extension else field.attribute


def field_converter(field: Field, element_converter: Callable[[Field], Convert]) -> Convert:
    """The function for all that a field holds, given what makes the one for a single element."""
    convert = element_converter(field)
    if field.entry:
        return _map_converter(field, element_converter(field.entry[0]), convert)
    return _list_converter(field, convert) if field.repeated else convert


def own_step(field: Field) -> str:
    """What a field adds to the path of an error. A list or a map adds its own, with the key."""
    return "" if field.repeated or field.entry else field.name


def _list_converter(field: Field, convert: Convert) -> Convert:
    def convert_list(items: Any, depth: int) -> list[Any]:
        if type(items) is not list:
            items = field.checked_list(items)
        converted: list[Any] = []
        try:
            for item in items:
                converted.append(convert(item, depth))
        except EncodeError as error:
            error.within(field.step(len(converted)))
            raise
        return converted

    return convert_list


def _map_converter(field: Field, convert_key: Convert, convert: Convert) -> Convert:
    def convert_map(entries: Any, depth: int) -> dict[Any, Any]:
        """As on the wire, the entries count as a level of their own."""
        if type(entries) is not dict and not isinstance(entries, Mapping):
            raise EncodeError(f"expected a dict, found {shown(entries)}", field.name)
        if depth < 0 and entries:
            raise EncodeError(TOO_DEEP, field.name)
        converted = {}
        try:
            for key, item in entries.items():
                converted[convert_key(key, depth)] = convert(item, depth - 1)
        except EncodeError as error:
            error.within(field.step(key))
            raise
        return converted

    return convert_map
