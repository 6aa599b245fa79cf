"""Makes classes from linked descriptors, with the same calls that a hand-written class uses."""

from __future__ import annotations

import types
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import groupby
from typing import Any

from pywire.model.declarations import field, mapping, optional, repeated
from pywire.model.enums import Enum, EnumMeta, enum_value
from pywire.model.message import Message, MessageMeta
from pywire.proto.linking.symbols import FieldSymbol, Symbol
from pywire.proto.python_names import is_attribute, is_member, python_names
from pywire.proto.rules.numbers_and_names import reserved_items
from pywire.schemas.decorator import dataclass


class LoadedMessageMeta(MessageMeta):
    """The metaclass of loaded message classes. `pickling` tells `pickle` how to save them."""


class LoadedEnumMeta(EnumMeta):
    """The metaclass of loaded enum classes. `pickling` tells `pickle` how to save them."""


class ClassBuilder:
    """Declares a class for each message and enum in `symbols`, and stores it in `by_name`.

    `bundled` maps full names to existing classes, which are used and not declared again.
    `module_of` returns the `__module__` for the classes of a protobuf package.
    """

    def __init__(
        self, symbols: list[Symbol], bundled: Mapping[str, type], module_of: Callable[[str], str]
    ) -> None:
        self._module_of = module_of
        self._extensions: dict[Symbol, dict[int, FieldSymbol]] = defaultdict(dict)
        declared = [symbol for symbol in symbols if symbol.has_class]
        self.by_name: dict[str, Any] = dict.fromkeys(s.name for s in _as_written(declared))
        self.holders: dict[str, type] = {}
        """An extra class for each custom option whose number is taken, by the option's full name.

        A class cannot have two fields with one number. So the later option gets a copy of the
        options class, in which that option is the only field.
        """
        for each in symbols:
            if isinstance(each, FieldSymbol) and each.extendee:
                first = self._extensions[each.extendee].setdefault(each.node.number, each)
                if first is not each:
                    self.holders[each.name] = self._message(each.extendee, [each], [])
        for symbol in reversed(declared):  # Nested classes must exist before the outer class.
            self.by_name[symbol.name] = bundled.get(symbol.name) or self._declare(symbol)

    def _declare(self, symbol: Symbol) -> type:
        if symbol.kind == "enum":
            return self._enum(symbol)
        fields = [*symbol.fields, *self._extensions[symbol].values()]
        return self._message(symbol, fields, [c for c in symbol.children if c.has_class])

    def _enum(self, enum: Symbol) -> type:
        numbers = {member.name: member.number or 0 for member in enum.node.value}
        attributes = python_names(numbers, partial(is_member, enum=enum.short_name))
        body = {
            attribute: numbers[name] if attribute == name else enum_value(numbers[name], name=name)
            for name, attribute in zip(numbers, attributes, strict=True)
        }
        closed = enum.features["enum_type"] == "CLOSED"
        return self._new_class(enum, Enum, body, metaclass=LoadedEnumMeta, closed=closed)

    def _message(self, message: Symbol, fields: list[FieldSymbol], nested: list[Symbol]) -> type:
        # Extensions from different scopes may have the same short name, so name them by number.
        # A field's name has no dot, so `python_names` gives real fields the first choice.
        named = {f"extension.{f.node.number}" if f.extendee else f.node.name: f for f in fields}
        inner = {each.node.name: self.by_name[each.name] for each in nested}
        names = [*named, *inner]
        attributes = dict(zip(names, python_names(names, is_attribute), strict=True))
        body = {attributes[name]: cls for name, cls in inner.items()}
        body |= {attributes[name]: self._field(each) for name, each in named.items()}
        body["__annotations__"] = {attributes[name]: Any for name in named}
        keywords = {
            "metaclass": LoadedMessageMeta,
            "reserved": reserved_items(message),
            "message_set": bool(message.option("message_set_wire_format")),
        }
        return dataclass(kw_only=True)(self._new_class(message, Message, body, **keywords))

    def _field(self, symbol: FieldSymbol) -> Any:
        """Return the `field`, `optional`, `repeated` or `mapping` declaration for a field."""
        node, entry = symbol.node, symbol.entry
        kinds: list[Any] = [self._type(part) for part in entry or [symbol]]
        keywords: dict[str, Any] = {"name": node.name}
        if symbol.extendee:
            keywords["extension"] = symbol.name
        else:
            keywords["json_name"] = node.json_name
        if symbol.has_strings:
            keywords["validate_utf8"] = symbol.features["utf8_validation"] == "VERIFY"
        if entry:
            return mapping(node.number, *kinds, **keywords)
        if symbol.is_repeated:
            keywords |= {"packed": symbol.is_packed, "group": symbol.is_group}
            return repeated(node.number, *kinds, **keywords)
        if not symbol.has_presence:
            return field(node.number, *kinds, **keywords)
        keywords |= {
            "oneof": symbol.oneof.node.name if symbol.oneof else None,
            "default": symbol.default,
            "required": symbol.is_required,
            "group": symbol.is_group,
        }
        return optional(node.number, *kinds, **keywords)

    def _type(self, symbol: FieldSymbol) -> Any:
        """Return a field's scalar type, or a function that looks up the field's class later."""
        if symbol.named:
            return partial(self.by_name.__getitem__, symbol.named.name)
        return symbol.scalar

    def _new_class(self, symbol: Symbol, base: type, body: dict[str, Any], **keywords: Any) -> type:
        package = symbol.file.descriptor.package or ""
        head = {
            "__module__": self._module_of(package),
            "__qualname__": symbol.name.removeprefix(f"{package}."),
            "__doc__": f"The loaded type {symbol.name}.",
        }

        def fill(namespace: dict[str, Any]) -> None:
            # Not `update`, because an enum's namespace records its members in `__setitem__`.
            for key, value in (head | body).items():
                namespace[key] = value

        return types.new_class(symbol.short_name, (base,), {"name": symbol.name, **keywords}, fill)


def _as_written(symbols: list[Symbol]) -> Iterator[Symbol]:
    """Yield the types in the order of the `.proto`. A descriptor lists messages before enums."""
    for file, in_file in groupby(symbols, lambda symbol: symbol.file):
        yield from sorted(in_file, key=lambda symbol: file.place(symbol.node, "name"))
