"""Decides which of the types being loaded can use a class that is bundled with pywire.

A loaded message with a `Timestamp` field should use the bundled `Timestamp` class, so that values
can pass between the loaded schema and other code. But the bundled class is right only if it has
exactly the fields that the files declare. A user may have edited their own copy of the file, or
another file may add extensions to the type.

`protojson.forms.is_special` makes a similar but looser comparison. It decides whether an existing
class is written in the special JSON form of a well-known type, as a `Timestamp` is written as a
date string. For that, the fields need only have the same numbers, names, types, presence and
repetition as the bundled class's fields. So a type that gets its own class here, for example
because it sets options, may still be written in that JSON form. The test here runs before the class
exists, and also compares JSON names, oneofs, defaults and encodings.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Any

from pywire.model.enums import Enum
from pywire.model.fields import Field
from pywire.model.schema import full_name
from pywire.proto.linking.symbols import FieldSymbol, Symbol
from pywire.proto.loading.bundled_descriptors import bundled_classes, is_google_file
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.proto.parsing.parsed_file import File


def shared_classes(symbols: list[Symbol], roots: Container[File]) -> dict[str, type]:
    """Return the bundled classes that can be used for types in `symbols`, by full name."""
    classes: dict[str, type] = {}
    users: dict[Symbol, list[Symbol]] = defaultdict(list)
    unshared: list[Symbol] = []
    bundled: dict[str, type] = {}
    for symbol in symbols:
        if symbol.kind == "file":
            bundled = {}
            if symbol.file.name in BUNDLED_FILES:
                bundled = {full_name(cls): cls for cls in bundled_classes(symbol.file.name)}
        elif isinstance(symbol, FieldSymbol) and symbol.extendee:
            unshared.append(symbol.extendee)
        elif symbol.has_class and _bundled_class_fits(
            bundled.get(symbol.name), symbol, symbol.file in roots
        ):
            classes[symbol.name] = bundled[symbol.name]
            for used in _types_in(symbol):
                users[used].append(symbol)
        elif symbol.has_class:
            unshared.append(symbol)
    # A bundled class refers only to bundled classes. So if a type gets a class of its own, then so
    # must each type that uses it. The list grows during the loop.
    for symbol in unshared:
        classes.pop(symbol.name, None)
        unshared += users.pop(symbol, ())
    return classes


def _types_in(symbol: Symbol) -> Iterator[Symbol]:
    """Yield the types that are nested in `symbol`, and the types of its fields."""
    yield from (child for child in symbol.children if child.has_class)
    for field in symbol.fields:
        yield from (part.named for part in field.entry or [field] if part.named)


def _bundled_class_fits(cls: Any, symbol: Symbol, is_root: bool) -> bool:
    """Whether `cls`, a bundled class or `None`, has exactly the fields or members of `symbol`."""
    if cls is None or issubclass(cls, Enum) != (symbol.kind == "enum"):
        return False
    if symbol.file.bundled:
        return True
    # A user who loads a file by name may want to read its options, and a bundled class has none.
    # So from such a file, only Google's types that set no options are shared.
    has_options = any(each.node.options for each in (symbol, *symbol.children))
    if is_root and (has_options or not is_google_file(symbol.file.name)):
        return False
    if symbol.kind == "enum":
        members = {member.name: member.number for member in symbol.node.value}
        is_closed = symbol.features["enum_type"] == "CLOSED"
        return (members, is_closed) == (cls.__schema__.by_name, cls.__schema__.closed)
    return set(map(_as_declared, symbol.fields)) == set(map(_as_bundled, cls.__schema__.fields))


def _as_declared(field: FieldSymbol) -> tuple[Any, ...]:
    """Return the properties of a field in a file, for comparison with `_as_bundled`."""
    types = [part.named.name if part.named else part.scalar for part in field.entry or [field]]
    names = field.node.name, field.node.json_name, field.oneof.short_name if field.oneof else None
    form = field.is_repeated, field.has_presence, field.is_required, field.is_packed, field.is_group
    return field.node.number, *names, *types, *form, field.default or None


def _as_bundled(field: Field) -> tuple[Any, ...]:
    """Return the properties of a field of a class, for comparison with `_as_declared`."""
    types = [
        full_name(p.type) if isinstance(p.type, type) else p.type for p in field.entry or [field]
    ]
    names = field.name, field.json_name, field.oneof
    is_repeated = field.repeated or bool(field.entry)
    form = is_repeated, field.presence, field.required, field.packed, field.group
    default = field.default if field.has_default else None
    return field.number, *names, *types, *form, default or None
