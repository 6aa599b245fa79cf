"""Finds the effect of changing a field's type, by experiment.

Sample values are written as one type, and then read as the other type.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import make_dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.compare.compat.breaks import BINARY, JSON, TEXT, effect
from pywire.compare.compat.sameness import is_same
from pywire.compare.compat.samples import sample_values
from pywire.errors import EncodeError, PywireError
from pywire.model.declarations import Declaration, mapping, optional, repeated
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import UNVALIDATED_STRING
from pywire.protojson.forms import NULL_VALUE, is_special
from pywire.protojson.reader import from_json
from pywire.protojson.writer import to_json
from pywire.text.formatters import text_formatter
from pywire.text.reader import from_text
from pywire.text.writer import to_text

_CODECS: dict[str, tuple[Callable[[Any], Any], Callable[[Any, Any], Any]]] = {
    BINARY: (lambda message: encode(message, partial=True), decode),
    JSON: (to_json, from_json),
    TEXT: (to_text, from_text),
}


def special_json_name(cls: Any) -> str | None:
    """Return the full name of a class that has a special JSON form, and otherwise `None`.

    For example, a `Timestamp` is written in JSON as a string, and not as an object of fields.
    """
    schema = cls.__schema__
    if isinstance(schema, EnumSchema):
        return NULL_VALUE if schema.name == NULL_VALUE else None
    return schema.name if is_special(schema) else None


def json_form_effects(old: type, new: type) -> dict[str, str]:
    """Return the effect in JSON of replacing the message class `old` with `new`.

    The result is empty unless one of the classes has a special JSON form; see `special_json_name`.
    """
    if special_json_name(old) == special_json_name(new):
        return {}
    before, after = (Field(Message, "value", Declaration("optional", 1, cls)) for cls in (old, new))
    effects = type_effects(before, after)
    return {JSON: effects[JSON]} if JSON in effects else {}


def type_effects(old: Field, new: Field) -> dict[str, str]:
    """Return, for each format that breaks, a sentence about the first sample that is misread.

    Old data is tried with the new type first, and then new data is tried with the old type.
    """
    before, after = _OneFieldMessage(old), _OneFieldMessage(new)
    effects = {}
    for format in _CODECS:
        sentences = chain(
            _misread_samples(format, before, after, is_old_data=True),
            _misread_samples(format, after, before, is_old_data=False),
        )
        if first := next(sentences, None):
            effects[format] = first
    return effects


def _values_to_try(format: str, writer: Field, reader: Field, is_old_data: bool) -> list[Any]:
    """Return the sample values to write with the field `writer` and read with the field `reader`.

    A sample message is usually empty, because the two message types are compared field by field
    elsewhere. Its fields are filled in only if it will be read as an entry of a map, or if the two
    types have different JSON forms.
    """
    is_read_as_entry = bool(reader.entry and not writer.entry)
    has_another_form = False
    if format == JSON and writer.message:
        readers_form = special_json_name(reader.message) if reader.message else None
        has_another_form = special_json_name(writer.message) != readers_form
    values = sample_values(writer, fill_messages=is_read_as_entry or has_another_form)
    if is_read_as_entry and writer.repeated and not is_old_data:
        # Assume that a list which replaces a map still never has the same key twice.
        return [value for value in values if len(value) == 1]
    return values


def _misread_samples(
    format: str, writer: _OneFieldMessage, reader: _OneFieldMessage, is_old_data: bool
) -> Iterator[str]:
    """Yield a sentence for each sample that is refused, lost or changed when it is read back."""
    write, read = _CODECS[format]
    for value in _values_to_try(format, writer.field, reader.field, is_old_data):
        try:
            data = write(writer.cls(value=value))
        except EncodeError:  # This format cannot hold the value, so no reader will ever see it.
            continue
        try:
            found = read(reader.cls, data).value
        except PywireError:
            outcome = "is refused"
        else:
            if found is None or found in ([], {}):
                outcome = "is not read"
            elif is_same(format, value, found):
                continue
            else:
                outcome = f"is read as {format_value(reader.field, found)}"
        yield effect(format_value(writer.field, value), outcome, is_old_data)


class _OneFieldMessage:
    """A message class with one field, whose type is that of `field` and whose name is `value`."""

    def __init__(self, field: Field) -> None:
        self.field = field

    @cached_property
    def cls(self) -> Any:
        field = self.field
        is_strict = all(part.scalar is not UNVALIDATED_STRING for part in field.entry or [field])
        declared: Any
        if field.entry:
            declared = mapping(1, field.entry[0].type, field.type, validate_utf8=is_strict)
        elif field.repeated:
            declared = repeated(
                1, field.type, packed=field.packed, group=field.group, validate_utf8=is_strict
            )
        else:
            declared = optional(1, field.type, group=field.group, validate_utf8=is_strict)
        return make_dataclass("Holder", [("value", Any, declared)], bases=(Message,), kw_only=True)


def format_value(field: Field, value: Any) -> str:
    """Return a field's value as a string for a report, in roughly the protobuf text format."""
    if isinstance(value, dict) and field.entry:
        entries = (
            f"{format_value(field.entry[0], k)}: {format_value(field, v)}" for k, v in value.items()
        )
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(format_value(field, element) for element in value) + "]"
    if field.scalar:
        return text_formatter(field.scalar, utf8=True)(value)
    return "{" + to_text(value, one_line=True) + "}"
