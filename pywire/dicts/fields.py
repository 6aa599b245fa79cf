"""The parts that `to_dict` and `from_dict` share: a field's key, and loops over lists and maps."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from pywire.errors import EncodeError, shown
from pywire.model.fields import Field
from pywire.wire.limits import TOO_DEEP

Convert: TypeAlias = Callable[[Any, int], Any]
"""Takes a value and how many more levels of nesting are allowed. Checks and converts the value."""


def key_of(field: Field) -> str:
    """Return a field's key in a dict: its attribute name, or `[full.name]` for an extension."""
    return field.name if field.extension else field.attribute


def field_converter(field: Field, element_converter: Callable[[Field], Convert]) -> Convert:
    """Return the function that converts the whole value of `field`: a list, a map or one value.

    `element_converter(field)` makes the function that converts a single value of a field.
    """
    convert = element_converter(field)
    if field.entry:
        return _map_converter(field, element_converter(field.entry[0]), convert)
    return _list_converter(field, convert) if field.repeated else convert


def name_for_error_path(field: Field) -> str:
    """Return the text that the caller must add to an error's path for this field: its name.

    For a list or a map, return "". Their converters add the name themselves, with the index or
    the key, as in `items[2]`.
    """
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
        """Convert each key and value. As in binary, the entries count as one level of nesting."""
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
