"""Floats and their bit patterns. A 32-bit one is held in Python's 64 bits with no bit lost.

The processor's own conversion turns a signalling NaN into a quiet one, so NaNs are moved by hand.
"""

from __future__ import annotations

import math
from struct import Struct

_FLOAT, _UINT32 = Struct("<f"), Struct("<I")
_DOUBLE, _UINT64 = Struct("<d"), Struct("<Q")

_EXPONENT = 0x7F800000
_MANTISSA = 0x007FFFFF
_QUIET = 0x00400000
_EXTRA_MANTISSA_BITS = 29


def float32_from_bits(bits: int) -> float:
    """The float whose IEEE 754 single-precision pattern is `bits`."""
    if bits & _EXPONENT != _EXPONENT:
        return float(_FLOAT.unpack(_UINT32.pack(bits))[0])
    wide = bits >> 31 << 63 | 0x7FF << 52 | (bits & _MANTISSA) << _EXTRA_MANTISSA_BITS
    return float64_from_bits(wide)


def float32_to_bits(value: float) -> int:
    """The single-precision pattern nearest to `value`."""
    if value == value:
        return int(_UINT32.unpack(_FLOAT.pack(round_to_float32(value)))[0])
    bits = float64_to_bits(value)
    return bits >> 63 << 31 | _EXPONENT | (bits >> _EXTRA_MANTISSA_BITS & _MANTISSA or _QUIET)


def float64_from_bits(bits: int) -> float:
    """The float whose IEEE 754 double-precision pattern is `bits`."""
    return float(_DOUBLE.unpack(_UINT64.pack(bits))[0])


def float64_to_bits(value: float) -> int:
    """The double-precision pattern of any real number."""
    return int(_UINT64.unpack(_DOUBLE.pack(value))[0])


def round_to_float32(value: float) -> float:
    """The nearest single-precision value. As in C, one that is too large becomes infinity."""
    try:
        rounded: float = _FLOAT.unpack(_FLOAT.pack(value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return rounded


def shortest_float32(value: float) -> str:
    """The fewest digits, from six up, that read back as this 32-bit float. Nine always do."""
    bits, seven = _FLOAT.pack(value), f"{value:.7g}"
    if _FLOAT.pack(float(seven)) != bits:
        eight = f"{value:.8g}"
        return eight if _FLOAT.pack(float(eight)) == bits else f"{value:.9g}"
    # Formatting is slow, so six are tried only where they can do: 0.000976565 is 0.0009765649 with
    # seven, off by one in the last. Only a subnormal float, which has an exponent, is further off.
    if len(seven) > 7 and (seven[-1] in "19" or "e" in seven):
        six = f"{value:.6g}"
        return six if _FLOAT.pack(float(six)) == bits else seven
    return seven
