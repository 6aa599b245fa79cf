"""Whether a value that was written as one type, and read as another, still means the same."""

from __future__ import annotations

from typing import Any, NamedTuple

from pywire.binary.writer import encode
from pywire.compare.compat.breaks import BINARY, JSON
from pywire.model.enums import Enum
from pywire.model.message import Message
from pywire.model.scalars import UNVALIDATED_STRING
from pywire.model.storage import held_fields
from pywire.protojson.forms import AS_ONE_FIELD, is_special


class _Entry(NamedTuple):
    """An entry of a map. In binary and in text, it is a message with these two fields."""

    key: Any
    value: Any


def is_same(format: str, written: Any, found: Any) -> bool:
    """Whether the value `found`, which was read back, means the same as the value `written`.

    A single value counts as equal to a list of only that value. A map counts as equal to a list of
    its entries.
    """
    left, right = _elements(format, written), _elements(format, found)
    if len(left) != len(right):
        return False
    if any(isinstance(element, _Entry) for element in left + right):  # A map has no order.
        return all(any(_is_same_element(format, a, b) for b in right) for a in left)
    return all(_is_same_element(format, a, b) for a, b in zip(left, right, strict=True))


def comparable(element: Any) -> Any:
    """Return a value in a form for comparing: bytes for a string or a message, else the value."""
    if isinstance(element, Message):
        return encode(element, partial=True)
    return UNVALIDATED_STRING.to_raw(element) if isinstance(element, str) else element


def _elements(format: str, value: Any) -> list[Any]:
    """Return a value as a list: a list's elements, a map's entries, or the single value."""
    value = _unwrapped(format, value)
    if isinstance(value, dict):
        return [_Entry(*item) for item in value.items()]
    if isinstance(value, list):
        return [_unwrapped(format, element) for element in value]
    return [value]


def _unwrapped(format: str, value: Any) -> Any:
    """Return the value inside a wrapper such as `Int32Value` if the format is JSON, else `value`.

    JSON writes such a wrapper as only the value of its one field.
    """
    if format == JSON and isinstance(value, Message) and is_special(value.__schema__):
        name = AS_ONE_FIELD.get(value.__schema__.name)
        return getattr(value, name) if name else value
    return value


def _is_same_element(format: str, written: Any, found: Any) -> bool:
    if written is None or found is None:
        return _is_zero(written) and _is_zero(found)
    if isinstance(written, (Message, _Entry)) and isinstance(found, (Message, _Entry)):
        left, right = _fields(format, written), _fields(format, found)
        return all(is_same(format, left.get(key), right.get(key)) for key in left | right)
    if isinstance(written, Enum) and isinstance(found, Enum) and format != BINARY:
        return True  # The member was read by its name, whatever number it has now.
    return bool(comparable(written) == comparable(found))


def _fields(format: str, value: Message | _Entry) -> dict[Any, Any]:
    """Return the values of the fields that are set, by number in binary and otherwise by name."""
    if isinstance(value, _Entry):
        return dict(enumerate(value, 1)) if format == BINARY else value._asdict()
    return {
        field.number if format == BINARY else field.name: held
        for field, held in held_fields(value)
        if held not in ([], {})
    }


def _is_zero(element: Any) -> bool:
    """Whether an unset field means the same as this element."""
    return not comparable(element)
