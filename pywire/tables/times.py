"""Converts between the two ways to hold a time.

A Timestamp or Duration message has two fields, `seconds` and `nanos`. Arrow has one 64-bit count of
a unit, such as microseconds.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

from pywire.errors import Advice, EncodeError
from pywire.tables.arrays import Mask, Numbers, to_arrow
from pywire.tables.values import refuse
from pywire.wellknown import (
    MAX_DURATION_SECONDS,
    MAX_TIMESTAMP_SECONDS,
    MIN_TIMESTAMP_SECONDS,
    check_duration,
    check_timestamp,
)

_NANOS = 10**9
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": _NANOS}

_MOST = 2**63 - 1
"""The largest count of time units, positive or negative, that a column holds.

The lowest int64 is left out, since numpy and pandas treat that number as null.
"""

_SECONDS_IN = {"W": 7 * 86_400, "D": 86_400, "h": 3600, "m": 60}


def to_counts(type: pa.DataType, seconds: Numbers, nanos: Numbers) -> tuple[Numbers, Mask]:
    """Convert times to counts of `type.unit`.

    Returns the counts, and a mask of the times that `check_fit` would refuse.
    """
    per_second = _PER_SECOND[type.unit]
    fractions, finer_digits = np.divmod(nanos, _NANOS // per_second)
    total = seconds * per_second + fractions
    unfit = invalid_times(type, seconds, nanos) | (finer_digits != 0)
    # Find the times whose count overflows int64. A time of more than `max_seconds` seconds,
    # positive or negative, always does. A smaller time can overflow only slightly, so its `total`
    # wraps around and gets the opposite sign from `seconds`.
    max_seconds = _MOST // per_second + 1
    unfit |= (seconds < -max_seconds) | (seconds > max_seconds) | (total < -_MOST)
    unfit |= np.sign(seconds) * np.sign(total) < 0
    return total, unfit


def invalid_times(type: pa.DataType, seconds: Numbers, nanos: Numbers) -> Mask:
    """Return a mask of the times that `check_time` would refuse."""
    invalid: Mask = (nanos <= -_NANOS) | (nanos >= _NANOS)
    if pa.types.is_timestamp(type):
        invalid |= (seconds < MIN_TIMESTAMP_SECONDS) | (seconds > MAX_TIMESTAMP_SECONDS)
        invalid |= nanos < 0
    else:
        invalid |= (seconds < -MAX_DURATION_SECONDS) | (seconds > MAX_DURATION_SECONDS)
        invalid |= np.sign(seconds) * nanos < 0
    return invalid


def from_timedelta64(spans: Numbers, valid: Mask | None) -> pa.Array:
    """Convert numpy's durations to Arrow's. Arrow has fewer units, and none like `10s`."""
    unit, multiple = np.datetime_data(spans.dtype)
    if unit in _SECONDS_IN:
        unit, multiple = "s", multiple * _SECONDS_IN[unit]
    valid = ~np.isnat(spans) if valid is None else valid & ~np.isnat(spans)
    if not valid.any():
        return pa.nulls(len(spans))
    if unit not in _PER_SECOND:
        raise EncodeError(f"expected a unit from weeks to nanoseconds, found {spans.dtype}")
    counts = spans.view(np.int64)
    too_long = valid & (abs(counts) > _MOST // multiple)
    refuse(too_long, f"expected a duration that 64 bits can count in {unit}, found more")
    return to_arrow(pa.duration(unit), counts * multiple, valid)


def from_counts(type: pa.DataType, counts: Numbers) -> tuple[Numbers, Numbers]:
    """Split counts of `type.unit` into whole seconds and nanoseconds.

    For a Duration, both parts have the same sign: -1.5 s gives -1 and -500,000,000. For a
    Timestamp, the nanoseconds are never negative.
    """
    unit = _PER_SECOND[type.unit]
    rest = counts % unit if pa.types.is_timestamp(type) else np.fmod(counts, unit)
    return counts // unit + (rest < 0), (rest * (_NANOS // unit)).astype(np.int32)


def from_days(days: Numbers, nanoseconds: Numbers) -> tuple[Numbers, Numbers]:
    """Convert durations given as days plus nanoseconds to a Duration's `seconds` and `nanos`.

    The days and the nanoseconds may have different signs. The two results never do.
    """
    seconds, nanos = np.divmod(nanoseconds, _NANOS)
    seconds += days.astype(np.int64) * 86_400
    carry = (seconds < 0) & (nanos > 0)
    return seconds + carry, (nanos - carry * _NANOS).astype(np.int32)


def check_time(type: pa.DataType, seconds: int, nanos: int) -> None:
    """Raise `EncodeError` unless `seconds` and `nanos` make a valid Timestamp or Duration."""
    if pa.types.is_timestamp(type):
        check_timestamp(seconds, nanos)
    else:
        check_duration(seconds, nanos)


def check_fit(type: pa.DataType, time: Any) -> None:
    """Raise `EncodeError` unless a column can hold this Timestamp or Duration."""
    check_time(type, time.seconds, time.nanos)
    is_far = abs(time.seconds * _NANOS + time.nanos) > _MOST
    needs_nanoseconds = time.nanos % 1000 != 0
    if type.unit == "ns" and is_far:
        span = "from September 1677 to April 2262"
        if pa.types.is_duration(type):
            span = "of 292 years"
        error = EncodeError(f"Arrow's nanoseconds hold times {span}, not {time.seconds} seconds")
        advice = Advice("pass {} to hold every year", time_unit="us")
    elif type.unit == "us" and needs_nanoseconds:
        error = EncodeError(f"microseconds cannot hold {time.nanos} nanoseconds")
        advice = Advice("pass {} to keep every digit", time_unit="ns")
    else:
        return
    if is_far and needs_nanoseconds:
        advice = Advice("no value of {} holds both its year and its nanoseconds", time_unit=None)
    raise error.advise(advice)
