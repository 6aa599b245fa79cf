"""Which of the types that are being loaded are bundled classes, and so are not declared again.

A message that imports `Timestamp` must take the bundled class, or no helper would fit it. But a
class is right only if it has the fields that the files declare: a person may have edited their own
copy of the file, and another file may extend the type.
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
    """The bundled classes that can stand for some of `symbols`, by full name."""
    classes: dict[str, type] = {}
    users: dict[Symbol, list[Symbol]] = defaultdict(list)
    unshared: list[Symbol] = []
    bundled: dict[str, type] = {}
    for symbol in symbols:
        if symbol.kind == "file":
            names = [symbol.file.name] if symbol.file.name in BUNDLED_FILES else []
            bundled = {full_name(cls): cls for name in names for cls in bundled_classes(name)}
        elif isinstance(symbol, FieldSymbol) and symbol.extendee:
            unshared.append(symbol.extendee)
        elif symbol.has_class and _bundled_class_fits(bundled.get(symbol.name), symbol, symbol.file in roots):
            classes[symbol.name] = bundled[symbol.name]
            for used in _types_in(symbol):
                users[used].append(symbol)
        elif symbol.has_class:
            unshared.append(symbol)
    for symbol in unshared:  # A bundled class holds only bundled ones, so this spreads.
        classes.pop(symbol.name, None)
        unshared += users.pop(symbol, ())
    return classes


def _types_in(symbol: Symbol) -> Iterator[Symbol]:
    yield from (child for child in symbol.children if child.has_class)
    for field in symbol.fields:
        yield from (part.named for part in field.entry or [field] if part.named)


def _bundled_class_fits(cls: Any, symbol: Symbol, is_root: bool) -> bool:
    if cls is None or issubclass(cls, Enum) != (symbol.kind == "enum"):
        return False
    if symbol.file.bundled:
        return True
    # A bundled class has no options, and whoever names a file may want to read its own.
    has_options = any(each.node.options for each in (symbol, *symbol.children))
    if is_root and (has_options or not is_google_file(symbol.file.name)):
        return False
    if symbol.kind == "enum":
        members = {member.name: member.number for member in symbol.node.value}
        is_closed = symbol.features["enum_type"] == "CLOSED"
        return (members, is_closed) == (cls.__schema__.by_name, cls.__schema__.closed)
    return set(map(_as_declared, symbol.fields)) == set(map(_as_bundled, cls.__schema__.fields))


def _as_declared(field: FieldSymbol) -> tuple[Any, ...]:
    types = [part.named.name if part.named else part.scalar for part in field.entry or [field]]
    names = field.node.name, field.node.json_name, field.oneof and field.oneof.short_name
    form = field.is_repeated, field.has_presence, field.is_required, field.is_packed, field.is_group
    return field.node.number, *names, *types, *form, field.default or None


def _as_bundled(field: Field) -> tuple[Any, ...]:
    types = [
        full_name(p.type) if isinstance(p.type, type) else p.type for p in field.entry or [field]
    ]
    names = field.name, field.json_name, field.oneof
    is_repeated = field.repeated or bool(field.entry)
    form = is_repeated, field.presence, field.required, field.packed, field.group
    return field.number, *names, *types, *form, (field.has_default and field.default) or None
