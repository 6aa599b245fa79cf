"""All that some classes lead to, and which of it already has a file."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from pywire.model.enums import Enum
from pywire.model.message import Message
from pywire.model.schema import full_name


def is_type(value: object) -> bool:
    """Whether a value is a message or enum class."""
    subclass = isinstance(value, type) and issubclass(value, (Message, Enum))
    return subclass and value not in (Message, Enum)


def gather(classes: Iterable[type]) -> list[Any]:
    """These classes, those of their fields, and those that any of them is nested in or around."""
    found = dict.fromkeys(classes)
    waiting = list(found)
    for cls in waiting:
        full_name(cls)
        for other in _neighbours(cls):
            if other not in found:
                found[other] = None
                waiting.append(other)
    return waiting


def _neighbours(cls: Any) -> Iterator[type]:
    scope = full_name(cls).rpartition(".")[0]
    outer: Any = sys.modules.get(cls.__module__)
    for name in cls.__qualname__.split(".")[:-1]:
        outer = getattr(outer, name, None)
    if is_type(outer) and full_name(outer) == scope:
        yield outer
    if issubclass(cls, Message):
        yield from filter(is_type, vars(cls).values())
        yield from filter(is_type, (field.type for field in cls.__schema__.fields))
