"""A linked and checked schema as plain data: all that is needed to declare its classes."""

from __future__ import annotations

from typing import Any, NamedTuple

from pywire.model.declarations import Label


class FieldPlan(NamedTuple):
    """A call of `field`, `optional`, `repeated` or `mapping`."""

    label: Label
    number: int
    types: tuple[str, ...]
    """The type, after that of a map's keys: a scalar's name, or a dot and a full name."""
    keywords: dict[str, Any]


class MessagePlan(NamedTuple):
    """A message class. Extensions are among its fields."""

    name: str
    package: str
    fields: list[FieldPlan]
    reserved: list[range | str]
    message_set: bool


class EnumPlan(NamedTuple):
    """An enum class."""

    name: str
    package: str
    members: dict[str, int]
    closed: bool


class Blueprint(NamedTuple):
    """The classes to make, outer ones first, and the bundled ones to take as they are."""

    types: list[MessagePlan | EnumPlan]
    bundled_files: list[str]
