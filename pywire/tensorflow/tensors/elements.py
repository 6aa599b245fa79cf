"""How each kind of number lies in `tensor_content`: little-endian, in a whole number of bytes."""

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
    """A type that `struct` knows by `code`."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.size = struct.calcsize("<" + code)

    def unpack(self, content: bytes) -> list[Any]:
        """The Python values of whole elements."""
        return list(struct.unpack(f"<{len(content) // self.size}{self.code}", content))

    def pack(self, values: Sequence[Any]) -> bytes:
        """The content for `values`. One that does not fit raises `TensorError`."""
        try:
            return self._pack(values)
        except (struct.error, ArithmeticError, TypeError, ValueError):
            if len(values) > 1:
                return b"".join(self.pack([value]) for value in values)
            raise TensorError(f"expected {self.expected()}, found {shown(values[0])}") from None

    def expected(self) -> str:
        """The values that fit, in words."""
        return f"a real number that fits {self.size * 8} bits"

    def _pack(self, values: Sequence[Any]) -> bytes:
        return struct.pack(f"<{len(values)}{self.code}", *values)


class Boolean(Element):
    """A byte that is 0 or 1."""

    def expected(self) -> str:
        return "True or False"

    def _pack(self, values: Sequence[Any]) -> bytes:
        return bytes([(False, True).index(value) for value in values])


class Integer(Element):
    """An integer. One of fewer than 8 `bits` has a byte to itself, whose other bits are ignored."""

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
    """A sign bit, an exponent and a mantissa, with subnormals, in 16 bits or fewer.

    `specials` says which patterns are not finite numbers: those of IEEE 754; only a NaN that is all
    ones ("fn"); only a NaN in the place of -0 ("fnuz"); or none.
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
        self.sign = 1 << self.bits - 1
        unit = 1 << mantissa_bits
        self.largest = self.sign - 1 - {"ieee": unit, "fn": 1}.get(specials, 0)
        """The pattern of the largest finite number."""
        self.infinity = self.largest + 1 if specials == "ieee" else None
        nans = {"ieee": self.sign - unit // 2, "fn": self.sign - 1, "fnuz": self.sign}
        self.nan = nans.get(specials)

    def unpack(self, content: bytes) -> list[float]:
        patterns = super().unpack(content)
        values = {pattern: self._value(pattern) for pattern in set(patterns)}
        return [values[pattern] for pattern in patterns]

    def expected(self) -> str:
        return f"a real number from -{self._value(self.largest)} to {self._value(self.largest)}"

    def _pack(self, values: Sequence[Any]) -> bytes:
        return super()._pack([self._pattern(value) for value in values])

    def _value(self, pattern: int) -> float:
        magnitude = pattern & self.sign - 1
        if magnitude > self.largest or pattern == self.nan:
            value = math.inf if magnitude == self.infinity else math.nan
        else:
            # Subnormals have the scale of exponent 1, without its implied leading bit.
            exponent = max(magnitude >> self.mantissa_bits, 1)
            significand = magnitude - (exponent - 1 << self.mantissa_bits)
            value = math.ldexp(significand, exponent - self.bias - self.mantissa_bits)
        return -value if pattern & self.sign else value

    def _pattern(self, value: float) -> int:
        """The pattern nearest to `value`; of two as near, the even one."""
        sign = self.sign if math.copysign(1, value) < 0 else 0
        if not math.isfinite(value):
            special = self.nan if math.isnan(value) else self.infinity
            if special is None:
                raise OverflowError
            return sign | special
        exponent = max(math.frexp(value)[1] - 1 + self.bias, 1) if value else 1
        significand = round(math.ldexp(abs(value), self.bias + self.mantissa_bits - exponent))
        magnitude = (exponent - 1 << self.mantissa_bits) + significand
        if magnitude > self.largest:
            raise OverflowError
        return 0 if not magnitude and self.nan == self.sign else sign | magnitude
