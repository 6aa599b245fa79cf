"""From linked descriptors to classes, through the same declarations that a person writes."""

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
from pywire.schemas.decorator import dataclass


class LoadedMessageMeta(MessageMeta):
    """The type of a loaded message class, by which `pickle` knows that it cannot be imported."""


class LoadedEnumMeta(EnumMeta):
    """The type of a loaded enum class, for the same purpose."""


class ClassBuilder:
    """Declares the class of each message and enum, except for those in `bundled`.

    `module_of` gives the `__module__` for a package.
    """

    def __init__(
        self, symbols: list[Symbol], bundled: Mapping[str, type], module_of: Callable[[str], str]
    ) -> None:
        self._module_of = module_of
        self._extensions: dict[Symbol, dict[int, FieldSymbol]] = defaultdict(dict)
        declared = [symbol for symbol in symbols if symbol.has_class]
        self.by_name: dict[str, Any] = dict.fromkeys(s.name for s in _as_written(declared))
        self.holders: dict[str, type] = {}
        """Two custom options may have one number. The second gets a class for itself alone."""
        for each in symbols:
            if isinstance(each, FieldSymbol) and each.extendee:
                first = self._extensions[each.extendee].setdefault(each.node.number, each)
                if first is not each:
                    self.holders[each.name] = self._message(each.extendee, [each], [])
        for symbol in reversed(declared):  # A class comes after those that are nested in it.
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
        # An extension's own name is unique only in its scope. A dot keeps it apart from all fields.
        named = {f"extension.{f.node.number}" if f.extendee else f.node.name: f for f in fields}
        inner = {each.node.name: self.by_name[each.name] for each in nested}
        names = [*named, *inner]
        attributes = dict(zip(names, python_names(names, is_attribute), strict=True))
        body = {attributes[name]: cls for name, cls in inner.items()}
        body |= {attributes[name]: self._field(each) for name, each in named.items()}
        body["__annotations__"] = {attributes[name]: Any for name in named}
        numbers = [range(each.start, each.end) for each in message.node.reserved_range]
        keywords = {
            "metaclass": LoadedMessageMeta,
            "reserved": [*numbers, *message.node.reserved_name],
            "message_set": bool(message.option("message_set_wire_format")),
        }
        return dataclass(kw_only=True)(self._new_class(message, Message, body, **keywords))

    def _field(self, symbol: FieldSymbol) -> Any:
        node, entry = symbol.node, symbol.entry
        kinds: list[Any] = [self._type(part) for part in entry or [symbol]]
        keywords: dict[str, Any] = {"name": node.name}
        keywords |= {"extension": symbol.name} if symbol.extendee else {"json_name": node.json_name}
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
            "oneof": symbol.oneof and symbol.oneof.node.name,
            "default": symbol.default,
            "required": symbol.is_required,
            "group": symbol.is_group,
        }
        return optional(node.number, *kinds, **keywords)

    def _type(self, symbol: FieldSymbol) -> Any:
        return (
            partial(self.by_name.__getitem__, symbol.named.name) if symbol.named else symbol.scalar
        )

    def _new_class(self, symbol: Symbol, base: type, body: dict[str, Any], **keywords: Any) -> type:
        package = symbol.file.descriptor.package or ""
        head = {
            "__module__": self._module_of(package),
            "__qualname__": symbol.name.removeprefix(f"{package}."),
            "__doc__": f"The loaded type {symbol.name}.",
        }

        def fill(namespace: dict[str, Any]) -> None:
            for key, value in (head | body).items():  # An enum's namespace must see each one.
                namespace[key] = value

        return types.new_class(symbol.short_name, (base,), {"name": symbol.name, **keywords}, fill)


def _as_written(symbols: list[Symbol]) -> Iterator[Symbol]:
    """In the order of the source. A descriptor has all messages before all enums."""
    for file, in_file in groupby(symbols, lambda symbol: symbol.file):
        yield from sorted(in_file, key=lambda symbol: file.place(symbol.node, "name"))
