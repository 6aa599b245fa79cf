"""Guess the number type of a field from all of its values."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Collection
from typing import Any, NamedTuple

from pywire.lab.literals import FLOATS
from pywire.model.scalars import FIXED32, FIXED64, INT64, SFIXED32, SFIXED64, Scalar

_VARINT = re.compile(rb"[\x80-\xff]*[\0-\x7f]")
_NOT_SHORTEST_VARINTS = re.compile(rb"[\x80-\xff](?:\0|\Z)|[\x80-\xff]{9}[^\x01]")

_INTEGERS = {32: (FIXED32, SFIXED32), 64: (FIXED64, SFIXED64)}
_ROUND_DIGITS = {32: 4, 64: 14}
"""For each width in bits, how many significant digits a round float such as 6.02e23 has at most.

At most about one random bit pattern in a hundred is a float with so few digits.
"""


class NumberType(NamedTuple):
    """A scalar type that holds a field's values exactly, and a comment on other likely types."""

    scalar: Scalar[Any]
    comment: str = ""


def guess_varint_type(values: Collection[int]) -> NumberType:
    """Return int64, which holds any varint and shows a negative int32 or int64 as negative."""
    return NumberType(INT64, "Could be a bool or an enum." if max(values) <= 1 else "")


def guess_fixed_type(patterns: Collection[int], bits: int) -> NumberType:
    """Choose a float or an integer type for a field whose values have `bits` bits.

    `patterns` are the field's distinct values, each read as an unsigned integer.
    """
    unsigned, signed = _INTEGERS[bits]
    real = FLOATS[bits]
    has_few_values = sum(pattern != 0 for pattern in patterns) < 3
    if not _look_like_floats(patterns, bits):
        small = 1 << (bits - 8)
        is_signed = any(-small < signed.from_raw(pattern) < 0 for pattern in patterns)
        comment = f"Could be a {real.name}, of an unusual size." if has_few_values else ""
        return NumberType(signed if is_signed else unsigned, comment)
    if all(_survives_text(pattern, bits) for pattern in patterns):
        return NumberType(real, f"Could be a {unsigned.name}." if has_few_values else "")
    return NumberType(unsigned, f"Probably a {real.name}, but text would change the bits of a NaN.")


def guess_packed_type(payloads: Collection[bytes]) -> NumberType | None:
    """Return the element type if the payloads look like packed lists of a fixed-width type.

    The elements must look like floats or like small integers. Otherwise the result is `None`.
    """
    if any(len(payload) % 4 for payload in payloads):
        return None
    data = b"".join(payloads)
    words = struct.unpack(f"<{len(data) // 4}I", data)
    patterns = {32: set(words) - {0}}
    if not any(len(payload) % 8 for payload in payloads):
        patterns[64] = set(struct.unpack(f"<{len(data) // 8}Q", data)) - {0}
    # The eight bytes of two floats usually look like a plausible double too. So try doubles first
    # only if all of them have few digits, or all have zeros in their low four bytes.
    low_words, high_words = words[::2], words[1::2]
    doubles_first = False
    if 64 in patterns:
        doubles_first = not any(low_words) or all(_is_round(p, 64) for p in patterns[64])
    for bits in sorted(patterns, reverse=doubles_first):
        if patterns[bits] and _look_like_floats(patterns[bits], bits):
            return guess_fixed_type(patterns[bits], bits)
    if len(patterns[32]) > 1 and max(words) < 1 << 24:
        return NumberType(FIXED64 if 64 in patterns and not any(high_words) else FIXED32)
    return None


def are_packed_varints(payloads: Collection[bytes]) -> bool:
    """Whether the payloads are lists of varints, and not random bytes that happen to be."""
    if any(map(_NOT_SHORTEST_VARINTS.search, payloads)):
        return False
    if len(payloads) > 5 or min(map(len, payloads)) < 16:
        return True
    # Half of all random payloads end in a byte below 0x80, and so parse as varints. Such varints
    # have mixed lengths of 1, 2, 3 or more bytes, and 2 on average. Reject payloads like that.
    lengths = [len(varint) for payload in payloads for varint in _VARINT.findall(payload)]
    return not ({1, 2, 3} <= set(lengths) and 1.4 < sum(lengths) / len(lengths) < 3)


def is_likely_float(pattern: int, bits: int) -> bool:
    """Whether the bits, read as a float, are 0, infinite, or from 1e-12 to 1e12 in magnitude.

    The bits of a small positive integer make a much smaller float, so they give `False`.
    """
    size = abs(FLOATS[bits].from_raw(pattern))
    return size in (0, math.inf) or 1e-12 <= size <= 1e12


def _look_like_floats(patterns: Collection[int], bits: int) -> bool:
    """Whether at least three quarters of the nonzero values are plausible as floats.

    Zero is ignored, since it has the same bits as a float and as an integer.
    """
    nonzero = [pattern for pattern in patterns if pattern]
    likely = sum(is_likely_float(p, bits) or _is_round(p, bits) for p in nonzero)
    return likely >= 0.75 * len(nonzero)


def _is_round(pattern: int, bits: int) -> bool:
    """Whether the bits, read as a float, have few significant digits, as 6.02e23 has.

    Subnormal floats do not count, because the bits of any small integer read as a subnormal.
    """
    real = FLOATS[bits]
    value = real.from_raw(pattern)
    without_sign = pattern % (1 << (bits - 1))
    exponent = without_sign >> (23 if bits == 32 else 52)
    is_normal = exponent != 0
    rounded = float(f"{value:.{_ROUND_DIGITS[bits]}g}")
    return is_normal and real.to_raw(rounded) == pattern


def _survives_text(pattern: int, bits: int) -> bool:
    """Whether a float keeps its bits when it is written in the text format and read back.

    The text format writes every NaN as `nan`, so only the NaN with the bits of `math.nan` does.
    """
    real = FLOATS[bits]
    return not math.isnan(real.from_raw(pattern)) or pattern == real.to_raw(math.nan)
