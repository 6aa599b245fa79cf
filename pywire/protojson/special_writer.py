"""Writing the types that have a JSON form of their own (ProtoJSON, "Well-Known Types")."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.binary.reader import decode
from pywire.errors import DecodeError, EncodeError, shown
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.protojson.formatters import Format
from pywire.protojson.forms import AS_STRING, VALUE, is_special
from pywire.wellknown import ANY

FindType: TypeAlias = Callable[[str], type[Message] | None]
"""The class for the type URL of an `Any`."""

Write: TypeAlias = Callable[[Any, int, FindType], str]
"""From a value, and the number of levels that may lie below it, to its JSON."""

_WriterFor: TypeAlias = Callable[[Schema], Write]
"""Gives the function for the message in an `Any`."""


def special_writer(name: str, write_object: Write, writer_for: _WriterFor, quote: Format) -> Write:
    """The function for one of these types. It first writes the plain object, which checks it."""

    def write_string(message: Any, depth: int, find: FindType) -> str:
        write_object(message, depth, find)
        return quote(AS_STRING[name].format(message))

    def write_one_field(message: Any, depth: int, find: FindType) -> str:
        """What would stand after the only key."""
        return write_object(message, depth, find).partition(": ")[2][:-1]

    def write_value(message: Any, depth: int, find: FindType) -> str:
        """The member that is set. A number that is not finite would read back as a string."""
        text = write_one_field(message, depth, find)
        if not math.isfinite(message.number_value or 0):
            raise EncodeError(f"a Value in JSON cannot be {message.number_value}")
        return text if text and message.null_value is None else "null"

    def write_any(message: Any, depth: int, find: FindType) -> str:
        write_object(message, depth, find)
        if not message.type_url and not message.value:
            return "{}"
        rest = _beside_type(message, writer_for, depth, find)
        return f'{{"@type": {quote(message.type_url)}{", " if rest else ""}{rest}}}'

    others = write_string if name in AS_STRING else write_one_field
    return {VALUE: write_value, ANY: write_any}.get(name, others)


def _beside_type(packed: Any, writer_for: _WriterFor, depth: int, find: FindType) -> str:
    """The fields of the message in an `Any`, or its own form as `value` (ProtoJSON, "Any")."""
    cls = find(packed.type_url)
    if cls is None:
        raise EncodeError(f"no schema is known for the type {shown(packed.type_url)}")
    try:
        message = decode(cls, packed.value, max_depth=depth)
    except DecodeError as error:
        raise EncodeError(f"expected a {cls.__schema__.name}: {error}", "value") from None
    text = writer_for(cls.__schema__)(message, depth - 1, find)
    return f'"value": {text}' if is_special(cls.__schema__) else text[1:-1]
