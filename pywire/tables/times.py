"""A Timestamp's or a Duration's seconds and nanos, and the one number that Arrow has for both."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

from pywire.errors import EncodeError
from pywire.tables.arrays import Mask, Numbers
from pywire.wellknown import check_duration, check_timestamp

_NANOS = 10**9
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": _NANOS}

_MOST = 2**63 - 1
"""Nanoseconds either way. The lowest int64 is left out, since numpy and pandas take it for null."""


def to_nanoseconds(type: pa.DataType, seconds: Numbers, nanos: Numbers) -> tuple[Numbers, Mask]:
    """Each time as one number, and whether `check_fit` would refuse it."""
    total = seconds * _NANOS + nanos
    sign_of_nanos = 1 if pa.types.is_timestamp(type) else np.sign(seconds)
    unsound = sign_of_nanos * nanos < 0
    # Within this many seconds, a sum that has overflowed shows it by its sign.
    near = _MOST // _NANOS + 1
    unsound |= (seconds < -near) | (seconds > near) | (total < -_MOST)
    unsound |= (np.sign(seconds) * np.sign(total) < 0) | (nanos <= -_NANOS) | (nanos >= _NANOS)
    return total, unsound


def from_counts(type: pa.DataType, counts: Numbers) -> tuple[Numbers, Numbers]:
    """The seconds and nanos of times in any unit. A Duration's have the same sign."""
    unit = _PER_SECOND[type.unit]
    rest = counts % unit if pa.types.is_timestamp(type) else np.fmod(counts, unit)
    return counts // unit + (rest < 0), (rest * (_NANOS // unit)).astype(np.int32)


def from_days(days: Numbers, nanoseconds: Numbers) -> tuple[Numbers, Numbers]:
    """The seconds and nanos of durations in two parts, whose signs may differ."""
    seconds, nanos = np.divmod(nanoseconds, _NANOS)
    seconds += days.astype(np.int64) * 86_400
    carry = (seconds < 0) & (nanos > 0)
    return seconds + carry, (nanos - carry * _NANOS).astype(np.int32)


def check_time(type: pa.DataType, seconds: int, nanos: int) -> None:
    """Raise `EncodeError` unless these make a valid Timestamp or Duration."""
    (check_timestamp if pa.types.is_timestamp(type) else check_duration)(seconds, nanos)


def check_fit(type: pa.DataType, time: Any) -> None:
    """Raise `EncodeError` unless a column can hold this Timestamp or Duration."""
    check_time(type, time.seconds, time.nanos)
    if abs(time.seconds * _NANOS + time.nanos) > _MOST:
        span = (
            "from September 1677 to April 2262" if pa.types.is_timestamp(type) else "of 292 years"
        )
        raise EncodeError(f"Arrow's nanoseconds hold times {span}, not {time.seconds} seconds")
