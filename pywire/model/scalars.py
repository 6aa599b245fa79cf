"""The fifteen scalar types: which Python values each admits, and how they meet the wire."""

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
    """Python's or numpy's."""
    return type(value) is bool or (getattr(value, "dtype", None) == "bool" and value.ndim == 0)


class Scalar(Generic[T]):
    """A type whose values are not messages.

    "Raw" values are those of `wire.RawField`: an unsigned integer, or a payload's bytes.
    """

    def __init__(self, name: str, wire_type: WireType, zero: T, array_code: str = "") -> None:
        self.name = name
        self.wire_type = wire_type
        self.zero = zero
        self.array_code = array_code
        """The `array` and `struct` code that holds a value, if it is a number."""

    def check(self, value: Any) -> T:
        """Return `value` as this type holds it, or raise `EncodeError`."""
        raise NotImplementedError

    def from_raw(self, raw: Any) -> T:
        """The value that `raw` stands for."""
        raise NotImplementedError

    def to_raw(self, value: T) -> Any:
        """The raw form of a checked value."""
        return value

    def is_zero(self, value: T) -> bool:
        """Whether a field with no presence leaves out this checked value. -0.0 is not zero."""
        return not self.to_raw(value)

    def refusal(self, value: object) -> EncodeError:
        """The error for a value of the wrong type."""
        return EncodeError(f"expected {self.name}, found {shown(value)}")

    def __repr__(self) -> str:
        return self.name.upper()


class Integer(Scalar[int]):
    """An integer type. One that is too wide on the wire keeps its low bits."""

    def __init__(self, name: str, wire_type: WireType, array_code: str) -> None:
        super().__init__(name, wire_type, 0, array_code)
        self.bits = 32 if array_code in "iI" else 64
        self.low = -(2 ** (self.bits - 1)) if array_code.islower() else 0
        self.high = self.low + 2**self.bits - 1

    def check(self, value: Any) -> int:
        if type(value) is not int and _is_bool(value):
            raise self.refusal(value)
        try:
            number = operator.index(value)
        except TypeError:
            raise self.refusal(value) from None
        if not self.low <= number <= self.high:
            span = f"from {self.low} to {self.high}"
            raise EncodeError(f"expected {self.name} {span}, found {shown(number)}")
        return number

    def from_raw(self, raw: int) -> int:
        if raw <= self.high:
            return raw
        return to_signed(raw, self.bits) if self.low else raw & self.high

    def to_raw(self, value: int) -> int:
        # As a varint, even a negative int32 is extended to 64 bits.
        if value >= 0:
            return value
        return value + (2**32 if self.wire_type is WireType.I32 else 2**64)


class ZigZag(Integer):
    """A signed integer that stays short on the wire when it is negative."""

    def from_raw(self, raw: int) -> int:
        return decode_zigzag(raw & self.high - self.low)

    def to_raw(self, value: int) -> int:
        return encode_zigzag(value)


class Float(Scalar[float]):
    """A floating-point type. It admits any real number, and rounds it to the nearest."""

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
            raise self.refusal(value) from None

    def from_raw(self, raw: int) -> float:
        return self._from_bits(raw)

    def to_raw(self, value: float) -> int:
        return self._to_bits(value)


class Float32(Float):
    """The type `float`. Rounding may lose digits, but must not turn a finite number infinite."""

    def check(self, value: Any) -> float:
        number = value if type(value) is float else super().check(value)
        if FLOAT_OVERFLOW <= abs(number) < math.inf:
            raise EncodeError(f"expected a number that fits a 32-bit float, found {number}")
        return number


class Bool(Scalar[bool]):
    """True if any bit of the varint is set."""

    def check(self, value: Any) -> bool:
        if not _is_bool(value):
            raise self.refusal(value)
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
            raise self.refusal(value)
        if not value.isascii():
            self.to_raw(value)
        return str.__str__(value)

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
            raise self.refusal(value)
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
"""What `STRING` becomes under `validate_utf8=False`, as in proto2."""

_INTEGERS = INT32, INT64, UINT32, UINT64, SINT32, SINT64, FIXED32, FIXED64, SFIXED32, SFIXED64
_ALL: tuple[Scalar[Any], ...] = (*_INTEGERS, FLOAT, DOUBLE, BOOL, STRING, BYTES)

SCALARS = {scalar.name: scalar for scalar in _ALL}
"""The fifteen types by their names in a `.proto`."""
