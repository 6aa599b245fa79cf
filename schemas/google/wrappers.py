"""google/protobuf/wrappers.proto"""

from pywire import BOOL, BYTES, DOUBLE, FLOAT, INT32, INT64, STRING, UINT32, UINT64, Message, field
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class DoubleValue(Message, name="google.protobuf.DoubleValue"):
    """A `double` wrapped in a message, so that an unset field differs from zero or empty."""

    value: float = field(1, DOUBLE)


@dataclass(kw_only=True)
class FloatValue(Message, name="google.protobuf.FloatValue"):
    """A `float` wrapped in a message, so that an unset field differs from zero or empty."""

    value: float = field(1, FLOAT)


@dataclass(kw_only=True)
class Int64Value(Message, name="google.protobuf.Int64Value"):
    """An `int64` wrapped in a message, so that an unset field differs from zero or empty."""

    value: int = field(1, INT64)


@dataclass(kw_only=True)
class UInt64Value(Message, name="google.protobuf.UInt64Value"):
    """A `uint64` wrapped in a message, so that an unset field differs from zero or empty."""

    value: int = field(1, UINT64)


@dataclass(kw_only=True)
class Int32Value(Message, name="google.protobuf.Int32Value"):
    """An `int32` wrapped in a message, so that an unset field differs from zero or empty."""

    value: int = field(1, INT32)


@dataclass(kw_only=True)
class UInt32Value(Message, name="google.protobuf.UInt32Value"):
    """A `uint32` wrapped in a message, so that an unset field differs from zero or empty."""

    value: int = field(1, UINT32)


@dataclass(kw_only=True)
class BoolValue(Message, name="google.protobuf.BoolValue"):
    """A `bool` wrapped in a message, so that an unset field differs from zero or empty."""

    value: bool = field(1, BOOL)


@dataclass(kw_only=True)
class StringValue(Message, name="google.protobuf.StringValue"):
    """A `string` wrapped in a message, so that an unset field differs from zero or empty."""

    value: str = field(1, STRING)


@dataclass(kw_only=True)
class BytesValue(Message, name="google.protobuf.BytesValue"):
    """A `bytes` wrapped in a message, so that an unset field differs from zero or empty."""

    value: bytes = field(1, BYTES)
