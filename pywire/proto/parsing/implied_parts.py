"""What a descriptor spells out and source only implies: type numbers, map entries, some oneofs."""

from __future__ import annotations

from pywire.model.fields import camel_case
from pywire.model.scalars import SCALARS
from pywire.schemas.google.descriptor import (
    DescriptorProto,
    FieldDescriptorProto,
    OneofDescriptorProto,
)
from pywire.schemas.google.descriptor_options import MessageOptions

TYPES = {word: FieldDescriptorProto.Type[f"TYPE_{word.upper()}"] for word in (*SCALARS, "group")}
"""The type that each keyword stands for."""

SCALAR_OF = {TYPES[word]: scalar for word, scalar in SCALARS.items()}


def entry_name(field_name: str) -> str:
    """The name of the message that a map is a list of: `by_id` has `ByIdEntry`."""
    return camel_case(f"_{field_name}_entry")


def map_entry(field_name: str, parts: list[FieldDescriptorProto]) -> DescriptorProto:
    """That message, given its key and its value."""
    options = MessageOptions(map_entry=True)
    return DescriptorProto(name=entry_name(field_name), field=parts, options=options)


def add_synthetic_oneofs(message: DescriptorProto) -> None:
    """Put each `optional` of proto3 alone in a oneof, which older readers can understand."""
    taken = {field.name for field in message.field} | {oneof.name for oneof in message.oneof_decl}
    for field in message.field:
        if field.proto3_optional:
            name = "_" + (field.name or "").removeprefix("_")
            while name in taken:
                name = f"X{name}"
            taken.add(name)
            field.oneof_index = len(message.oneof_decl)
            message.oneof_decl.append(OneofDescriptorProto(name=name))
