"""google/protobuf/type.proto"""

from __future__ import annotations

import pywire
from pywire import (
    BOOL,
    INT32,
    STRING,
    Message,
    field,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.google.any import Any
from pywire.schemas.google.source_context import SourceContext


class Syntax(pywire.Enum, name="google.protobuf.Syntax"):
    """The dialect of the file that declares a type."""

    SYNTAX_PROTO2 = 0
    SYNTAX_PROTO3 = 1
    SYNTAX_EDITIONS = 2


@dataclass(kw_only=True)
class Option(Message, name="google.protobuf.Option"):
    """One option, with its value in an `Any`."""

    name: str = field(1, STRING)
    value: Any | None = optional(2, Any)


@dataclass(kw_only=True)
class Field(Message, name="google.protobuf.Field"):
    """A field of a `Type`."""

    class Kind(pywire.Enum, name="google.protobuf.Field.Kind"):
        """The type of a field."""

        TYPE_UNKNOWN = 0
        TYPE_DOUBLE = 1
        TYPE_FLOAT = 2
        TYPE_INT64 = 3
        TYPE_UINT64 = 4
        TYPE_INT32 = 5
        TYPE_FIXED64 = 6
        TYPE_FIXED32 = 7
        TYPE_BOOL = 8
        TYPE_STRING = 9
        TYPE_GROUP = 10
        TYPE_MESSAGE = 11
        TYPE_BYTES = 12
        TYPE_UINT32 = 13
        TYPE_ENUM = 14
        TYPE_SFIXED32 = 15
        TYPE_SFIXED64 = 16
        TYPE_SINT32 = 17
        TYPE_SINT64 = 18

    class Cardinality(pywire.Enum, name="google.protobuf.Field.Cardinality"):
        """How many values a field holds."""

        CARDINALITY_UNKNOWN = 0
        CARDINALITY_OPTIONAL = 1
        CARDINALITY_REQUIRED = 2
        CARDINALITY_REPEATED = 3

    kind: Kind = field(1, Kind)
    cardinality: Cardinality = field(2, Cardinality)
    number: int = field(3, INT32)
    name: str = field(4, STRING)
    type_url: str = field(6, STRING)
    oneof_index: int = field(7, INT32)
    packed: bool = field(8, BOOL)
    options: list[Option] = repeated(9, Option)
    json_name: str = field(10, STRING)
    default_value: str = field(11, STRING)


@dataclass(kw_only=True)
class Type(Message, name="google.protobuf.Type"):
    """A message type, described in less detail than by a descriptor."""

    name: str = field(1, STRING)
    fields: list[Field] = repeated(2, Field)
    oneofs: list[str] = repeated(3, STRING)
    options: list[Option] = repeated(4, Option)
    source_context: SourceContext | None = optional(5, SourceContext)
    syntax: Syntax = field(6, Syntax)
    edition: str = field(7, STRING)


@dataclass(kw_only=True)
class EnumValue(Message, name="google.protobuf.EnumValue"):
    """A member of an `Enum`."""

    name: str = field(1, STRING)
    number: int = field(2, INT32)
    options: list[Option] = repeated(3, Option)


@dataclass(kw_only=True)
class Enum(Message, name="google.protobuf.Enum"):
    """An enum type, described in less detail than by a descriptor."""

    name: str = field(1, STRING)
    enumvalue: list[EnumValue] = repeated(2, EnumValue)
    options: list[Option] = repeated(3, Option)
    source_context: SourceContext | None = optional(4, SourceContext)
    syntax: Syntax = field(5, Syntax)
    edition: str = field(6, STRING)
