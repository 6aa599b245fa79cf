"""Makes the parts of a descriptor (a parsed schema) that cannot just be copied from the `.proto`.

A descriptor stores a type such as `int32` as a number, and a default value as text. It also has
declarations that the `.proto` only implies: a message for the entries of each map, and a oneof for
each `optional` field of proto3.
"""

from __future__ import annotations

from typing import Any

from pywire.model.fields import camel_case
from pywire.model.scalars import BYTES, SCALARS, STRING, UNVALIDATED_STRING, Scalar
from pywire.schemas.google.descriptor import (
    DescriptorProto,
    FieldDescriptorProto,
    OneofDescriptorProto,
)
from pywire.schemas.google.descriptor_options import MessageOptions
from pywire.text.formatters import text_formatter
from pywire.text.literals import escape

TYPES = {word: FieldDescriptorProto.Type[f"TYPE_{word.upper()}"] for word in (*SCALARS, "group")}
"""For each keyword such as `int32`, the value of `FieldDescriptorProto.type`."""

SCALAR_OF = {TYPES[word]: scalar for word, scalar in SCALARS.items()}


def default_text(scalar: Scalar[Any], value: Any) -> str:
    """Return a field's default as a descriptor stores it.

    A string is stored unchanged. Any other value is written as in the text format, without quotes.
    """
    if scalar in (STRING, UNVALIDATED_STRING):
        return str(value)
    if scalar is BYTES:
        return escape(value)
    return text_formatter(scalar)(value)


def entry_name(field_name: str) -> str:
    """Return the name of a map's entry message: the map `by_id` is a list of `ByIdEntry`."""
    return camel_case(f"_{field_name}_entry")


def map_entry(field_name: str, parts: list[FieldDescriptorProto]) -> DescriptorProto:
    """Return the entry message for a map. `parts` are the fields for the key and the value."""
    options = MessageOptions(map_entry=True)
    return DescriptorProto(name=entry_name(field_name), field=parts, options=options)


def add_synthetic_oneofs(message: DescriptorProto) -> None:
    """Put each `optional` field of proto3 into a oneof of its own, as protoc does.

    Tools that are older than proto3's `optional` then still see that the field has presence.
    """
    taken = {field.name for field in message.field} | {oneof.name for oneof in message.oneof_decl}
    for field in message.field:
        if field.proto3_optional:
            name = "_" + (field.name or "").removeprefix("_")
            while name in taken:
                name = f"X{name}"
            taken.add(name)
            field.oneof_index = len(message.oneof_decl)
            message.oneof_decl.append(OneofDescriptorProto(name=name))
