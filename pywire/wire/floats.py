"""Converts between floats and their IEEE 754 bit patterns, without changing any bit.

Protobuf's `float` has 32 bits and its `double` has 64. Python holds both in a 64-bit `float`.

    32 bits: 1 sign bit,  8 exponent bits, 23 mantissa bits
    64 bits: 1 sign bit, 11 exponent bits, 52 mantissa bits

If all exponent bits are set, the value is infinity (mantissa 0) or a NaN (any other mantissa). When
the processor converts a NaN between the two widths, it sets the top mantissa bit, called the quiet
bit. That would change the data, so this module converts NaNs with shifts and masks instead.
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
    """Return the float whose 32-bit pattern is `bits`."""
    if bits & _EXPONENT != _EXPONENT:
        return float(_FLOAT.unpack(_UINT32.pack(bits))[0])
    sign = bits >> 31
    mantissa = (bits & _MANTISSA) << _EXTRA_MANTISSA_BITS
    return float64_from_bits((sign << 63) | (0x7FF << 52) | mantissa)


def float32_to_bits(value: float) -> int:
    """Return the bit pattern of the 32-bit float that is nearest to `value`."""
    if value == value:  # Only a NaN differs from itself.
        return int(_UINT32.unpack(_FLOAT.pack(round_to_float32(value)))[0])
    bits = float64_to_bits(value)
    sign = bits >> 63
    mantissa = (bits >> _EXTRA_MANTISSA_BITS) & _MANTISSA
    if mantissa == 0:  # That would mean infinity, so set a bit to keep the value a NaN.
        mantissa = _QUIET
    return (sign << 31) | _EXPONENT | mantissa


def float64_from_bits(bits: int) -> float:
    """Return the float whose 64-bit pattern is `bits`."""
    return float(_DOUBLE.unpack(_UINT64.pack(bits))[0])


def float64_to_bits(value: float) -> int:
    """Return the 64-bit pattern of `value`, which may be any real number."""
    return int(_UINT64.unpack(_DOUBLE.pack(value))[0])


def round_to_float32(value: float) -> float:
    """Round `value` to the nearest 32-bit float. As in C, too large a value becomes infinity."""
    try:
        rounded: float = _FLOAT.unpack(_FLOAT.pack(value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return rounded


def shortest_float32(value: float) -> str:
    """Format a 32-bit float with the fewest significant digits that read back as the same float.

    The precisions from six to nine digits are tried. Nine digits are always enough.
    """
    bits, seven = _FLOAT.pack(value), f"{value:.7g}"
    if _FLOAT.pack(float(seven)) != bits:
        eight = f"{value:.8g}"
        return eight if _FLOAT.pack(float(eight)) == bits else f"{value:.9g}"
    # Seven digits are enough. Formatting is slow, so try six only where they could give a shorter
    # result. There are two such cases. The seventh digit may be 1 or 9: 0.0009765649 is the same
    # 32-bit float as 0.000976565. Or the float may be so close to zero that it has less precision.
    # The text of such a float has an exponent, so the code looks for an "e".
    if len(seven) > 7 and (seven[-1] in "19" or "e" in seven):
        six = f"{value:.6g}"
        return six if _FLOAT.pack(float(six)) == bits else seven
    return seven
