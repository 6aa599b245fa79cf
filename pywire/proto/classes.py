"""From a `Blueprint` to classes, through the same declarations that a person writes."""

from __future__ import annotations

import keyword
import re
import types
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pywire.model import declarations
from pywire.model.enums import Enum, EnumMeta, enum_value
from pywire.model.message import Message, MessageMeta
from pywire.model.scalars import SCALARS
from pywire.model.schema import UNKNOWN, full_name
from pywire.proto.blueprint import Blueprint, EnumPlan, FieldPlan, MessagePlan
from pywire.proto.bundled import bundled_classes

_DUNDER = re.compile(r"__.*[^_]__")
_SUNDER = re.compile(r"_[^_](.*[^_])?_")

# `Message` supplies these methods, and generating them is most of what `dataclass` costs.
_dataclass = dataclass(kw_only=True, init=False, repr=False, eq=False)


class LoadedMessageMeta(MessageMeta):
    """The type of a loaded message class, by which `pickle` knows that it cannot be imported."""


class LoadedEnumMeta(EnumMeta):
    """The type of a loaded enum class, for the same purpose."""


def declare_classes(blueprint: Blueprint, modules: dict[str, str]) -> list[type]:
    """All classes of a blueprint. `modules` has the `__module__` for each package."""
    classes = {full_name(c): c for name in blueprint.bundled_files for c in bundled_classes(name)}
    nested: dict[str, list[str]] = {plan.name: [] for plan in blueprint.types}
    for plan in blueprint.types:
        parent, _, name = plan.name.rpartition(".")
        if parent != plan.package:
            nested[parent].append(name)
    made: dict[str, type] = {}
    for plan in reversed(blueprint.types):
        namespace = {
            "__module__": modules[plan.package],
            "__qualname__": plan.name.removeprefix(f"{plan.package}."),
            "__doc__": f"The loaded type {plan.name}.",
        }
        if isinstance(plan, EnumPlan):
            made[plan.name] = _declare_enum(plan, namespace)
        else:
            inner = {name: made[f"{plan.name}.{name}"] for name in nested[plan.name]}
            made[plan.name] = _declare_message(plan, namespace, inner, classes)
    classes.update(reversed(made.items()))
    return list(classes.values())


def _declare_enum(plan: EnumPlan, namespace: dict[str, Any]) -> type:
    class_name = plan.name.rpartition(".")[2]

    def is_special(name: str) -> bool:
        private = name.startswith(f"_{class_name}__") and not name.endswith("__")
        return private or name == "mro" or bool(_SUNDER.fullmatch(name))

    for name, attribute in _spellings(plan.members, is_special).items():
        number = plan.members[name]
        namespace[attribute] = number if attribute == name else enum_value(number, name=name)
    keywords = {"metaclass": LoadedEnumMeta, "name": plan.name, "closed": plan.closed}
    return _new_class(class_name, Enum, keywords, namespace)


def _declare_message(
    plan: MessagePlan, namespace: dict[str, Any], inner: dict[str, type], classes: dict[str, type]
) -> type:
    # An extension's own name is unique only in its scope. A dot keeps it apart from every field.
    fields = {
        f"extension.{each.number}" if "extension" in each.keywords else each.keywords["name"]: each
        for each in plan.fields
    }
    attributes = _spellings([*fields, *inner], lambda name: name == UNKNOWN)
    namespace |= {attributes[name]: cls for name, cls in inner.items()}
    namespace |= {attributes[name]: _declare_field(each, classes) for name, each in fields.items()}
    namespace["__annotations__"] = {attributes[name]: Any for name in fields}
    keywords = {
        "metaclass": LoadedMessageMeta,
        "name": plan.name,
        "reserved": plan.reserved,
        "message_set": plan.message_set,
    }
    return _dataclass(_new_class(plan.name.rpartition(".")[2], Message, keywords, namespace))


def _declare_field(plan: FieldPlan, classes: dict[str, type]) -> Any:
    kinds = [SCALARS.get(name) or partial(classes.__getitem__, name[1:]) for name in plan.types]
    return getattr(declarations, plan.label)(plan.number, *kinds, **plan.keywords)


def _new_class(name: str, base: type, keywords: dict[str, Any], body: dict[str, Any]) -> type:
    def fill(namespace: dict[str, Any]) -> None:
        for key, value in body.items():  # An enum's namespace must see each assignment.
            namespace[key] = value

    return types.new_class(name, (base,), keywords, fill)


def _spellings(names: Iterable[str], is_special: Callable[[str], bool]) -> dict[str, str]:
    """An attribute for each name: the name itself, with underscores added until it is free."""

    def is_usable(name: str) -> bool:
        return not (keyword.iskeyword(name) or _DUNDER.fullmatch(name) or is_special(name))

    attributes = {name: name.replace(".", "_") for name in names}
    taken = set(attributes)
    for name, attribute in attributes.items():
        while not is_usable(attribute) or (attribute != name and attribute in taken):
            attribute += "_"
        attributes[name] = attribute
        taken.add(attribute)
    return attributes
