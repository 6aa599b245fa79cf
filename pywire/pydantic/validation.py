"""Converts the dicts and lists from pydantic to a message, or raises a `ValidationError`."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from pydantic_core import PydanticCustomError, ValidationError

from pywire.binary.writer import encode
from pywire.errors import EncodeError, ParseError, shown
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.protojson.parsers import parse_json_string
from pywire.protojson.read_context import ReadContext
from pywire.protojson.reader import read_tree
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

_Location: TypeAlias = tuple[str | int, ...]
"""pydantic's form of a path: the keys and indices that lead to a value of the input."""

_DEEPEST_JSON = 2 * MAX_DEPTH + 2
"""The limit on nesting. Each nested message can add two levels: an array and an object."""

_MAY_BE_ROUNDED = "this float may have been rounded; write a large integer in plain digits"


def validate(schema: Schema, data: Any) -> Message:
    """Convert parsed ProtoJSON to a message. A message of the right class is returned as it is."""
    if isinstance(data, Message):
        if isinstance(data, schema.cls) and data.__schema__.original is schema.original:
            return data
        raise _validation_error(f"expected {schema.name}, found {shown(data)}", (), shown(data))
    context = ReadContext(schema.cls, ignore_unknown=False, registry=None)
    try:
        message: Message = read_tree(schema, _to_json_tree(data, ()), MAX_DEPTH, context)
        if schema.uses_required_fields:
            # `read_tree` allows a required field to be missing, but `encode` raises an error.
            encode(message)
    except ParseError as error:
        location, found = _locate_error(data, reversed(context.trail))
        reason = _MAY_BE_ROUNDED if _may_be_rounded(found) else error.reason
        raise _validation_error(reason, location, found) from None
    except EncodeError as error:
        raise _validation_error(str(error), (), data) from None
    return message


def _to_json_tree(data: Any, location: _Location) -> Any:
    """Convert Python data to the form that `read_tree` takes, as `document.parse` does for text.

    An object becomes a tuple of (key, value) pairs, and a number becomes its JSON text as bytes.
    """
    try:
        if len(location) > _DEEPEST_JSON:
            raise ParseError(TOO_DEEP)
        if isinstance(data, (list, tuple)):
            return [_to_json_tree(item, (*location, index)) for index, item in enumerate(data)]
        if isinstance(data, Mapping):
            pairs = zip(map(_key, data), data.values(), strict=True)
            return tuple([(key, _to_json_tree(item, (*location, key))) for key, item in pairs])
        return _leaf(data)
    except (ParseError, EncodeError) as error:
        # FastAPI puts the faulty input into its JSON reply. This input cannot be written as JSON,
        # so give a description of the input instead.
        raise _validation_error(error.reason, location, shown(data)) from None


def _key(key: Any) -> str:
    """Return a dict's key as a string. As in `json.dumps`, an integer or a bool is converted."""
    if isinstance(key, int):
        return json.dumps(key)
    if not isinstance(key, str):
        raise ParseError(f"expected a string as the key, found {shown(key)}")
    return parse_json_string(str.__str__(key))


def _leaf(data: Any) -> Any:
    """Convert a value that is neither a list nor a dict; see `_to_json_tree`."""
    if isinstance(data, str):
        return parse_json_string(str.__str__(data))
    if data is None or isinstance(data, bool):
        return data
    if isinstance(data, float) and not math.isfinite(data):
        raise ParseError(f'expected a finite number, or "{json.dumps(data)}" in quotes')
    if _may_be_rounded(data):
        # Add .001 so that an integer field refuses the number. A double field gets the same value
        # as before, because a double of this size has no room for a fraction.
        return f"{data:.0f}.001".encode()
    if isinstance(data, (int, float)):
        return json.dumps(data).encode()
    raise ParseError(f"expected a value that JSON can hold, found {shown(data)}")


def _may_be_rounded(data: Any) -> bool:
    """Whether `data` is a float in the range where floats skip some of the 64-bit integers."""
    return isinstance(data, float) and 2**53 <= abs(data) <= 2**64


def _locate_error(data: Any, trail: Iterable[int]) -> tuple[_Location, Any]:
    """Follow `trail` into `data`, and return the location and the value where the trail ends.

    `trail` has one index for each level: the position of a key in a dict, or of an item in a list.
    """
    location: list[str | int] = []
    for index in trail:
        if isinstance(data, Mapping):
            key, data = list(data.items())[index]
            location.append(_key(key))
        else:
            data = data[index]
            location.append(index)
    return tuple(location), data


def _validation_error(reason: str, location: _Location, found: Any) -> ValidationError:
    """Return pydantic's error for the bad value `found`.

    `location` starts at the message. pydantic adds the path from the model to the message.
    """
    kind = PydanticCustomError("protojson", "{reason}", {"reason": reason})
    return ValidationError.from_exception_data(
        "ProtoJSON", [{"type": kind, "loc": location, "input": found}]
    )
