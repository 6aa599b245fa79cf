"""Converts each type of number to and from its bytes in `tensor_content`.

Every number is little-endian, and takes a whole number of bytes.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Sequence
from typing import Any, Literal

from pywire.errors import shown
from pywire.tensorflow.errors import TensorError
from pywire.wire import to_signed


class Element:
    """A type of element that `struct` packs with the format `code`. Used directly for floats."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.size = struct.calcsize("<" + code)

    def unpack(self, content: bytes) -> list[Any]:
        """Convert bytes to the Python value of each element."""
        return list(struct.unpack(f"<{len(content) // self.size}{self.code}", content))

    def pack(self, values: Sequence[Any]) -> bytes:
        """Convert Python values to bytes.

        Raise `TensorError` for the first value that does not fit.
        """
        try:
            return self._pack(values)
        except (struct.error, ArithmeticError, TypeError, ValueError):
            if len(values) > 1:
                return b"".join(self.pack([value]) for value in values)
            raise TensorError(f"expected {self.expected()}, found {shown(values[0])}") from None

    def expected(self) -> str:
        """Describe the values that fit, for an error message."""
        return f"a real number that fits {self.size * 8} bits"

    def _pack(self, values: Sequence[Any]) -> bytes:
        return struct.pack(f"<{len(values)}{self.code}", *values)


class Boolean(Element):
    """A byte that is 0 or 1."""

    def expected(self) -> str:
        return "True or False"

    def _pack(self, values: Sequence[Any]) -> bytes:
        return bytes([(False, True).index(value) for value in values])


class SizedInteger(Element):
    """An integer of a fixed width. If `bits` is under 8, it takes the low bits of a whole byte."""

    def __init__(self, code: str, bits: int = 0) -> None:
        super().__init__(code)
        self.bits = bits or self.size * 8
        self.low = -(2 ** (self.bits - 1)) if code.islower() else 0
        self.high = self.low + 2**self.bits - 1

    def unpack(self, content: bytes) -> list[int]:
        if self.bits >= 8:
            return super().unpack(content)
        return [to_signed(byte, self.bits) if self.low else byte & self.high for byte in content]

    def expected(self) -> str:
        return f"an integer from {self.low} to {self.high}"

    def _pack(self, values: Sequence[Any]) -> bytes:
        if self.bits < 8 and not all(self.low <= operator.index(v) <= self.high for v in values):
            raise OverflowError
        return super()._pack(values)


class Complex(Element):
    """Two floats of type `code`: the real part, then the imaginary one."""

    def __init__(self, code: str) -> None:
        super().__init__(code * 2)

    def unpack(self, content: bytes) -> list[complex]:
        return [complex(*parts) for parts in struct.iter_unpack("<" + self.code, content)]

    def expected(self) -> str:
        return f"a complex number that fits {self.size * 8} bits"

    def _pack(self, values: Sequence[Any]) -> bytes:
        if any(isinstance(value, str) for value in values):  # `complex` would parse it.
            raise TypeError
        return b"".join(struct.pack("<" + self.code, z.real, z.imag) for z in map(complex, values))


class NarrowFloat(Element):
    """A float of 16 bits or fewer: a sign bit, an exponent and a mantissa, with subnormals.

    `specials` says which bit patterns are not finite numbers:

    - "ieee": the infinities and NaNs of IEEE 754.
    - "fn": there is no infinity, and a NaN has all its exponent and mantissa bits set.
    - "fnuz": there is no infinity, and the pattern of -0 is the only NaN.
    - "none": every pattern is a finite number.
    """

    def __init__(
        self,
        exponent_bits: int,
        mantissa_bits: int,
        bias: int,
        specials: Literal["ieee", "fn", "fnuz", "none"],
    ) -> None:
        self.bits = 1 + exponent_bits + mantissa_bits
        super().__init__("H" if self.bits > 8 else "B")
        self.mantissa_bits = mantissa_bits
        self.bias = bias
        self.sign = 1 << (self.bits - 1)
        # The bit patterns of the largest finite number, of infinity and of NaN.
        self.largest = self.sign - 1
        self.infinity: int | None = None
        self.nan: int | None = None
        if specials == "ieee":
            self.infinity = self.sign - (1 << mantissa_bits)
            self.largest = self.infinity - 1
            self.nan = self.infinity + (1 << (mantissa_bits - 1))
        elif specials == "fn":
            self.nan = self.sign - 1
            self.largest = self.nan - 1
        elif specials == "fnuz":
            self.nan = self.sign

    def unpack(self, content: bytes) -> list[float]:
        patterns = super().unpack(content)
        values = {pattern: self._value(pattern) for pattern in set(patterns)}
        return [values[pattern] for pattern in patterns]

    def expected(self) -> str:
        return f"a real number from -{self._value(self.largest)} to {self._value(self.largest)}"

    def _pack(self, values: Sequence[Any]) -> bytes:
        return super()._pack([self._pattern(value) for value in values])

    def _value(self, pattern: int) -> float:
        """Return the number that a bit pattern stands for."""
        magnitude = pattern & (self.sign - 1)
        if magnitude > self.largest or pattern == self.nan:
            value = math.inf if magnitude == self.infinity else math.nan
        else:
            # Subnormals have the scale of exponent 1, without its implied leading bit.
            exponent = max(magnitude >> self.mantissa_bits, 1)
            significand = magnitude - ((exponent - 1) << self.mantissa_bits)
            value = math.ldexp(significand, exponent - self.bias - self.mantissa_bits)
        return -value if pattern & self.sign else value

    def _pattern(self, value: float) -> int:
        """Return the bit pattern nearest to `value`. A tie goes to the even pattern."""
        sign = self.sign if math.copysign(1, value) < 0 else 0
        if not math.isfinite(value):
            special = self.nan if math.isnan(value) else self.infinity
            if special is None:
                raise OverflowError
            return sign | special
        exponent = max(math.frexp(value)[1] - 1 + self.bias, 1) if value else 1
        significand = round(math.ldexp(abs(value), self.bias + self.mantissa_bits - exponent))
        magnitude = ((exponent - 1) << self.mantissa_bits) + significand
        if magnitude > self.largest:
            raise OverflowError
        if magnitude == 0 and self.nan == self.sign:  # The pattern of -0 would mean NaN.
            return 0
        return sign | magnitude
