"""Finds all the classes that must be exported together with some given classes or services."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from pywire.model.enums import Enum
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.model.services import Service


def is_type(value: object) -> bool:
    """Whether a value is a message or enum class."""
    subclass = isinstance(value, type) and issubclass(value, (Message, Enum))
    return subclass and value not in (Message, Enum)


def gather(given: Iterable[type | Service]) -> list[Any]:
    """Return the given classes, the classes of the given services, and all that those need.

    A class needs the types of its fields, its nested classes, and the class that it is nested in.
    """
    waiting: list[type] = []
    for each in given:
        if isinstance(each, Service):
            waiting += (cls for m in each.methods.values() for cls in (m.request, m.response))
        else:
            waiting.append(each)
    found: dict[type, None] = {}
    for cls in waiting:
        if not (is_type(cls) and issubclass(cls, Enum)):
            cls = schema_of(cls).original.cls  # For a subclass that only adds methods, its base.
        if cls not in found:
            found[cls] = None
            waiting += _neighbours(cls)
    return list(found)


def _neighbours(cls: Any) -> Iterator[type]:
    """Yield the class that `cls` is nested in, its nested classes, and the types of its fields."""
    scope = full_name(cls).rpartition(".")[0]
    outer: Any = sys.modules.get(cls.__module__)
    for name in cls.__qualname__.split(".")[:-1]:
        outer = getattr(outer, name, None)
    if is_type(outer) and full_name(outer) == scope:
        yield outer
    if issubclass(cls, Message):
        yield from filter(is_type, vars(cls).values())
        yield from filter(is_type, (field.type for field in cls.__schema__.fields))
