"""Compatibility between writers and readers."""

from __future__ import annotations

from pywire import INT32, Message, field, repeated
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class VersionDef(Message, name="tensorflow.VersionDef"):
    """The version that wrote some data, and the versions that may read it."""

    producer: int = field(1, INT32)
    min_consumer: int = field(2, INT32)
    bad_consumers: list[int] = repeated(3, INT32)
