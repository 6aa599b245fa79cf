"""google/protobuf/struct.proto"""

from __future__ import annotations

from pywire import BOOL, DOUBLE, STRING, Enum, Message, mapping, optional, repeated
from pywire.schemas.decorator import dataclass


class NullValue(Enum, name="google.protobuf.NullValue"):
    """JSON's `null`."""

    NULL_VALUE = 0


@dataclass(kw_only=True)
class Value(Message, name="google.protobuf.Value"):
    """Any JSON value."""

    null_value: NullValue | None = optional(1, NullValue, oneof="kind")
    number_value: float | None = optional(2, DOUBLE, oneof="kind")
    string_value: str | None = optional(3, STRING, oneof="kind")
    bool_value: bool | None = optional(4, BOOL, oneof="kind")
    struct_value: Struct | None = optional(5, lambda: Struct, oneof="kind")
    list_value: ListValue | None = optional(6, lambda: ListValue, oneof="kind")


@dataclass(kw_only=True)
class Struct(Message, name="google.protobuf.Struct"):
    """A JSON object."""

    fields: dict[str, Value] = mapping(1, STRING, Value)


@dataclass(kw_only=True)
class ListValue(Message, name="google.protobuf.ListValue"):
    """A JSON array."""

    values: list[Value] = repeated(1, Value)
