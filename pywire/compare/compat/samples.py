"""Sample values for testing a change of a field's type.

Simple values come first, because the report shows the first value that is read wrongly.
"""

from __future__ import annotations

from itertools import count
from typing import Any

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import BOOL, BYTES, DOUBLE, FLOAT, STRING, UNVALIDATED_STRING, Integer
from pywire.model.storage import blank

# 1 and 2, and then numbers just beyond what some integer type, a float or a double can hold.
_INTEGERS = [1, 2, -1, 2**31, 2**32, 2**63, 2**24 + 1, 2**53 + 1]

_SCALARS: dict[Any, list[Any]] = {
    BOOL: [True, False],
    FLOAT: [1.5, -1.0],
    DOUBLE: [1.5, 2.0**24 + 1],
    STRING: ["text", "é"],
    UNVALIDATED_STRING: ["text", "é", "\udcff"],  # The last stands for a byte that is not UTF-8.
    BYTES: [b"text", b"\xff"],
}


def sample_values(field: Field, fill_messages: bool = False) -> list[Any]:
    """Return sample values for `field`. Lists and maps have one or two elements.

    For a message type, the sample is an empty message. With `fill_messages`, there are also samples
    in which one field of that message is set, for each field in turn.
    """
    elements = _elements(field, fill_messages)
    first = elements[0]
    if field.entry:
        keys = _elements(field.entry[0], fill_messages=False)
        maps = [{keys[0]: element} for element in elements] + [{key: first} for key in keys[1:]]
        return [*maps, dict.fromkeys(keys[:2], first)]
    if field.repeated:
        second_elements = elements[1:] if len(elements) > 1 else elements
        lists = [[first, element] for element in second_elements]
        return lists + [[element] for element in elements]
    return elements


def _elements(field: Field, fill_messages: bool) -> list[Any]:
    scalar = field.scalar
    if scalar is None:
        filled = _filled_messages(field.type) if fill_messages else []
        return [blank(field.type), *filled]
    if isinstance(scalar, EnumSchema):
        members = [scalar.by_number[n] for n in (max(scalar.names), min(scalar.names))]
        nameless = next(n for n in count(2) if n not in scalar.names)
        return members if scalar.closed else [*members, scalar.member(nameless)]
    if isinstance(scalar, Integer):
        return [number for number in _INTEGERS if scalar.low <= number <= scalar.high]
    return _SCALARS[scalar]


def _filled_messages(cls: Any) -> list[Any]:
    messages = []
    for field in cls.__schema__.fields:
        for value in sample_values(field):
            message = blank(cls)
            setattr(message, field.attribute, value)
            messages.append(message)
    return messages
