"""Writing the types that have a JSON form of their own (ProtoJSON, "Well-Known Types")."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.binary.reader import decode
from pywire.errors import DecodeError, EncodeError, no_schema_for
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.protojson.formatters import Formatter
from pywire.protojson.forms import AS_STRING, VALUE, is_special
from pywire.wellknown import ANY

FindType: TypeAlias = Callable[[str], type[Message] | None]
"""Returns the message class that the type URL of an `Any` names, or `None`."""

Write: TypeAlias = Callable[[Any, int, FindType], str]
"""Takes a value, how many more levels of nesting are allowed, and a `FindType`. Returns JSON."""

_WriterFor: TypeAlias = Callable[[Schema], Write]
"""Returns the function that writes a message type. An `Any` needs it for the message inside."""


def special_writer(
    name: str, write_object: Write, writer_for: _WriterFor, quote: Formatter
) -> Write:
    """Return the function that writes the type `name`, which has a JSON form of its own.

    `write_object` writes the message as an ordinary object. It is always called, even if its text
    is not needed, because it checks the values of the fields.
    """

    def write_string(message: Any, depth: int, find: FindType) -> str:
        write_object(message, depth, find)
        return quote(AS_STRING[name].format(message))

    def write_one_field(message: Any, depth: int, find: FindType) -> str:
        """Write only the value of the single field: `{"value": 1}` becomes `1`."""
        return write_object(message, depth, find).partition(": ")[2][:-1]

    def write_value(message: Any, depth: int, find: FindType) -> str:
        """Write the field that is set. Refuse NaN and infinity: they would read back as text."""
        text = write_one_field(message, depth, find)
        if not math.isfinite(message.number_value or 0):
            raise EncodeError(f"a Value in JSON cannot be {message.number_value}")
        return text if text and message.null_value is None else "null"

    def write_any(message: Any, depth: int, find: FindType) -> str:
        write_object(message, depth, find)
        if not message.type_url and not message.value:
            return "{}"
        rest = _any_content_json(message, writer_for, depth, find)
        separator = ", " if rest else ""
        return f'{{"@type": {quote(message.type_url)}{separator}{rest}}}'

    if name == VALUE:
        return write_value
    if name == ANY:
        return write_any
    return write_string if name in AS_STRING else write_one_field


def _any_content_json(packed: Any, writer_for: _WriterFor, depth: int, find: FindType) -> str:
    """Return the JSON that follows `@type` in an `Any`: the fields of the message inside.

    A message that has a JSON form of its own goes under the key `value` (ProtoJSON, "Any").
    """
    cls = find(packed.type_url)
    if cls is None:
        raise EncodeError(no_schema_for(packed.type_url))
    try:
        message = decode(cls, packed.value, max_depth=depth)
    except DecodeError as error:
        raise EncodeError(f"expected a {cls.__schema__.name}: {error}", "value") from None
    text = writer_for(cls.__schema__)(message, depth - 1, find)
    return f'"value": {text}' if is_special(cls.__schema__) else text[1:-1]
