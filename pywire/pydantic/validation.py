"""From the dicts and lists that pydantic has parsed to a message, or to pydantic's own error."""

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
from pywire.protojson.parsers import parse_string
from pywire.protojson.reader import read_tree
from pywire.protojson.reading import Reading
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

_Location: TypeAlias = tuple[str | int, ...]
"""pydantic's form of a path: the keys and indices that lead to a value of the input."""

_DEEPEST_JSON = 2 * MAX_DEPTH + 2
"""Each level of messages can take an array and an object."""


def validate(schema: Schema, data: Any) -> Message:
    """The message that ProtoJSON data stands for. A message of the right class is kept as it is."""
    if isinstance(data, Message):
        if isinstance(data, schema.cls) and data.__schema__.original is schema.original:
            return data
        raise _invalid(f"expected {schema.name}, found {shown(data)}", (), shown(data))
    reading = Reading(schema.cls, ignore_unknown=False, registry=None)
    try:
        message: Message = read_tree(schema, _tree(data, ()), MAX_DEPTH, reading)
        if _has_required_fields(schema):
            encode(message)  # The reader lets such a field be missing, but no writer does.
    except ParseError as error:
        raise _invalid(error.reason, *_follow(data, reversed(reading.trail))) from None
    except EncodeError as error:
        raise _invalid(str(error), (), data) from None
    return message


def _has_required_fields(schema: Schema) -> bool:
    if _has_required_fields not in schema.derived:
        fields = (field for each in schema.reachable for field in each.fields)
        schema.derived[_has_required_fields] = any(field.required for field in fields)
    return bool(schema.derived[_has_required_fields])


def _tree(data: Any, location: _Location) -> Any:
    """The tree that `document.parse` would give for the same data as text."""
    try:
        if len(location) > _DEEPEST_JSON:
            raise ParseError(TOO_DEEP)
        if isinstance(data, (list, tuple)):
            return [_tree(item, (*location, index)) for index, item in enumerate(data)]
        if isinstance(data, Mapping):
            pairs = zip(map(_key, data), data.values(), strict=True)
            return tuple([(key, _tree(item, (*location, key))) for key, item in pairs])
        return _leaf(data)
    except (ParseError, EncodeError) as error:
        # FastAPI sends the input back as JSON, which this input cannot be.
        raise _invalid(error.reason, location, shown(data)) from None


def _key(key: Any) -> str:
    """As in `json.dumps`, an integer or a bool may stand for its text."""
    if isinstance(key, int):
        return json.dumps(key)
    if not isinstance(key, str):
        raise ParseError(f"expected a string as the key, found {shown(key)}")
    return parse_string(str.__str__(key))


def _leaf(data: Any) -> Any:
    if isinstance(data, str):
        return parse_string(str.__str__(data))
    if data is None or isinstance(data, bool):
        return data
    if isinstance(data, float) and not math.isfinite(data):
        raise ParseError(f'expected a finite number, or "{json.dumps(data)}" in quotes')
    if isinstance(data, (int, float)):
        return json.dumps(data).encode()
    raise ParseError(f"expected a value that JSON can hold, found {shown(data)}")


def _follow(data: Any, trail: Iterable[int]) -> tuple[_Location, Any]:
    """The location and the value that the index of a member or element at each level leads to."""
    location: list[str | int] = []
    for index in trail:
        if isinstance(data, Mapping):
            key, data = list(data.items())[index]
            location.append(_key(key))
        else:
            data = data[index]
            location.append(index)
    return tuple(location), data


def _invalid(reason: str, location: _Location, found: Any) -> ValidationError:
    """pydantic puts the location of the message itself before `location`."""
    kind = PydanticCustomError("protojson", "{reason}", {"reason": reason})
    return ValidationError.from_exception_data(
        "ProtoJSON", [{"type": kind, "loc": location, "input": found}]
    )
