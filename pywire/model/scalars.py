"""The fifteen scalar types of protobuf: the numbers, bool, string and bytes.

Each type is one object, such as `INT32`, listed at the end of this file. The object checks Python
values, and converts them to and from raw values. A raw value is a value as the wire format holds
it, with no type: an unsigned integer, or bytes. For example, the raw value 3 means 3 as an `INT32`,
-2 as a `SINT32` and `True` as a `BOOL`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from pywire.errors import EncodeError, shown
from pywire.wire import (
    WireType,
    decode_zigzag,
    encode_zigzag,
    float32_from_bits,
    float32_to_bits,
    float64_from_bits,
    float64_to_bits,
    to_signed,
)

T = TypeVar("T")

FLOAT_OVERFLOW = 2.0**128 - 2.0**103
"""The smallest number that rounds to infinity in 32 bits."""


def _is_bool(value: Any) -> bool:
    """Whether `value` is a Python bool or a numpy bool."""
    return type(value) is bool or (getattr(value, "dtype", None) == "bool" and value.ndim == 0)


class Scalar(Generic[T]):
    """The base of the scalar types. `zero` is the value of an unset field, such as 0 or ""."""

    def __init__(self, name: str, wire_type: WireType, zero: T, array_code: str = "") -> None:
        self.name = name
        self.wire_type = wire_type
        self.zero = zero
        self.array_code = array_code
        """For an integer or a float, its type code in the `array` and `struct` modules."""

    def check(self, value: Any) -> T:
        """Return `value` as a plain Python value of this type, or raise `EncodeError`."""
        raise NotImplementedError

    def from_raw(self, raw: Any) -> T:
        """Convert a raw value, which is an unsigned integer or bytes, to a value of this type."""
        raise NotImplementedError

    def to_raw(self, value: T) -> Any:
        """Convert a value that has passed `check` to a raw value."""
        return value

    def is_zero(self, value: T) -> bool:
        """Whether a checked value is zero or empty. -0.0 is not, since its sign bit is set."""
        return not self.to_raw(value)

    def wrong_type(self, value: object) -> EncodeError:
        """Return the error to raise for a value of the wrong type."""
        return EncodeError(f"expected {self.name}, found {shown(value)}")

    def __repr__(self) -> str:
        return self.name.upper()


class Integer(Scalar[int]):
    """An integer type, whose values go from `low` to `high`.

    If a raw value is too large for the type, only its low 32 or 64 bits are kept, as in a C cast.
    """

    def __init__(self, name: str, wire_type: WireType, array_code: str) -> None:
        super().__init__(name, wire_type, 0, array_code)
        self.bits = 32 if array_code in "iI" else 64
        self.low = -(2 ** (self.bits - 1)) if array_code.islower() else 0
        self.high: int = self.low + 2**self.bits - 1

    def check(self, value: Any) -> int:
        if type(value) is not int and _is_bool(value):
            raise self.wrong_type(value)
        try:
            number = operator.index(value)
        except TypeError:
            raise self.wrong_type(value) from None
        if not self.low <= number <= self.high:
            span = f"from {self.low} to {self.high}"
            raise EncodeError(f"expected {self.name} {span}, found {shown(number)}")
        return number

    def from_raw(self, raw: int) -> int:
        if raw <= self.high:
            return raw
        if self.low:  # The type is signed.
            return to_signed(raw, self.bits)
        return raw & self.high

    def to_raw(self, value: int) -> int:
        if value >= 0:
            return value
        # Two's complement. In a varint, even a negative int32 is extended to 64 bits.
        return value + (2**32 if self.wire_type is WireType.I32 else 2**64)


class ZigZag(Integer):
    """The types sint32 and sint64, which keep small negative numbers short. See `encode_zigzag`."""

    def from_raw(self, raw: int) -> int:
        mask = self.high - self.low  # All 32 or 64 bits of the type.
        return decode_zigzag(raw & mask)

    def to_raw(self, value: int) -> int:
        return encode_zigzag(value)


class Float(Scalar[float]):
    """A floating-point type. It accepts any real number, and rounds it to the nearest float."""

    def __init__(
        self,
        name: str,
        wire_type: WireType,
        array_code: str,
        from_bits: Callable[[int], float],
        to_bits: Callable[[float], int],
    ) -> None:
        super().__init__(name, wire_type, 0.0, array_code)
        self._from_bits = from_bits
        self._to_bits = to_bits

    def check(self, value: Any) -> float:
        if type(value) is float:
            return value
        try:
            return float64_from_bits(float64_to_bits(value))
        except Exception:  # Whatever the value's own `__float__` raises.
            raise self.wrong_type(value) from None

    def from_raw(self, raw: int) -> float:
        return self._from_bits(raw)

    def to_raw(self, value: float) -> int:
        return self._to_bits(value)


class Float32(Float):
    """The 32-bit type `float`. It refuses a finite number that would be rounded to infinity."""

    def check(self, value: Any) -> float:
        number = value if type(value) is float else super().check(value)
        if FLOAT_OVERFLOW <= abs(number) < math.inf:
            raise EncodeError(f"expected a number that fits a 32-bit float, found {number}")
        return number


class Bool(Scalar[bool]):
    """The type `bool`. It is written as the varint 0 or 1, and any varint but 0 is read as true."""

    def check(self, value: Any) -> bool:
        if not _is_bool(value):
            raise self.wrong_type(value)
        return bool(value)

    def from_raw(self, raw: int) -> bool:
        return raw != 0


class String(Scalar[str]):
    """Text in UTF-8. `errors` is the codec's handler for bytes that are not UTF-8."""

    def __init__(self, errors: str) -> None:
        super().__init__("string", WireType.LEN, "")
        self.errors = errors

    def check(self, value: Any) -> str:
        if not isinstance(value, str):
            raise self.wrong_type(value)
        if not value.isascii():
            self.to_raw(value)  # Raises if UTF-8 cannot hold the text.
        return str.__str__(value)  # Turns an instance of a subclass into a plain `str`.

    def from_raw(self, raw: bytes) -> str:
        return raw.decode("utf-8", self.errors)

    def to_raw(self, value: str) -> bytes:
        try:
            return value.encode("utf-8", self.errors)
        except UnicodeEncodeError as error:
            found = f"the lone surrogate U+{ord(value[error.start]):04X}"
            raise EncodeError(f"expected text that UTF-8 can hold, found {found}") from None


class Bytes(Scalar[bytes]):
    """Any bytes."""

    def check(self, value: Any) -> bytes:
        if not isinstance(value, (bytes, bytearray, memoryview)):
            raise self.wrong_type(value)
        return bytes(value)

    def from_raw(self, raw: bytes) -> bytes:
        return raw


INT32 = Integer("int32", WireType.VARINT, "i")
INT64 = Integer("int64", WireType.VARINT, "q")
UINT32 = Integer("uint32", WireType.VARINT, "I")
UINT64 = Integer("uint64", WireType.VARINT, "Q")
SINT32 = ZigZag("sint32", WireType.VARINT, "i")
SINT64 = ZigZag("sint64", WireType.VARINT, "q")
FIXED32 = Integer("fixed32", WireType.I32, "I")
FIXED64 = Integer("fixed64", WireType.I64, "Q")
SFIXED32 = Integer("sfixed32", WireType.I32, "i")
SFIXED64 = Integer("sfixed64", WireType.I64, "q")
FLOAT: Float = Float32("float", WireType.I32, "f", float32_from_bits, float32_to_bits)
DOUBLE = Float("double", WireType.I64, "d", float64_from_bits, float64_to_bits)
BOOL = Bool("bool", WireType.VARINT, False)
STRING = String("strict")
BYTES = Bytes("bytes", WireType.LEN, b"")

UNVALIDATED_STRING = String("surrogateescape")
"""Replaces `STRING` in a field with `validate_utf8=False`, which may hold any bytes."""

_INTEGERS = INT32, INT64, UINT32, UINT64, SINT32, SINT64, FIXED32, FIXED64, SFIXED32, SFIXED64
_ALL: tuple[Scalar[Any], ...] = (*_INTEGERS, FLOAT, DOUBLE, BOOL, STRING, BYTES)

SCALARS = {scalar.name: scalar for scalar in _ALL}
"""The fifteen types by their names in a `.proto`."""
