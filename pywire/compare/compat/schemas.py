"""Compares two versions of a whole schema: pairs the types, and finds those that were removed.

An old and a new type are paired if they have the same full name, or if the same field or method
uses them. Data does not contain the name of a type, so a renamed type is compared with its
replacement.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pywire.compare.compat.breaks import (
    BINARY,
    FORMATS,
    JSON,
    Break,
    filter_by_format,
    in_all_formats,
)
from pywire.compare.compat.enums import enum_breaks
from pywire.compare.compat.fields import message_breaks, pair_fields
from pywire.compare.compat.reserved import reserved_in_enum, unreserved_breaks
from pywire.compare.compat.type_changes import json_form_effects, special_json_name
from pywire.errors import SchemaError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.registry import Registry
from pywire.model.reserved import Reserved
from pywire.model.schema import Schema, full_name
from pywire.model.services import Method
from pywire.proto.registry import LoadedRegistry
from pywire.proto.rules.extensions import is_options_message


def registry_breaks(old: Registry, new: Registry) -> list[Break]:
    """Return all changes between two whole schemas that break old data or old readers."""
    pairs = _Pairs()
    for name in old:
        # Skip types such as `google.protobuf.FieldOptions`. They describe the schema and not its
        # data, and their extensions depend on which files the schema imports.
        if name in new and not is_options_message(name):
            pairs.add(name, old[name], new[name])
    imported = _imported_names(old, new)
    calls = list(_service_breaks(old, new, pairs, imported))
    breaks = list(_type_breaks(pairs))
    return [*breaks, *_removed_messages(old, pairs, imported), *calls]


def class_breaks(old: Any, new: Any) -> list[Break]:
    """Return the breaking changes between two classes, and between the types that they use.

    The two classes are compared even if their names differ.
    """
    if type(old.__schema__) is not type(new.__schema__):
        both = f"{full_name(old)} and {full_name(new)}"
        raise SchemaError(f"expected two messages or two enums, found one of each: {both}")
    pairs = _Pairs()
    pairs.add(full_name(old), old, new)
    return [*_json_form_breaks(full_name(old), old, new), *_type_breaks(pairs)]


class _Pair(NamedTuple):
    """The schemas of two types, and the formats in which one type is read as the other."""

    path: str
    old: Any
    new: Any
    formats: set[str]


class _Pairs:
    """The pairs of types to compare. Each is compared only once in each format."""

    def __init__(self) -> None:
        self.found: list[_Pair] = []
        self._seen: dict[tuple[Any, Any], set[str]] = {}

    def add(self, path: str, old: Any, new: Any, formats: Iterable[str] = FORMATS) -> None:
        """Add the schemas of two types, if both are messages or both are enums."""
        before, after = getattr(old, "__schema__", None), getattr(new, "__schema__", None)
        if not (before and after and type(before) is type(after)):
            return
        seen = self._seen.setdefault((before, after), set())
        unseen = set(formats) - seen
        # A type such as `Timestamp` has a special JSON form, which does not show the type's fields.
        if special_json_name(old) != special_json_name(new):
            unseen.discard(JSON)
        if unseen:
            seen |= unseen
            path = before.name if before.name == after.name else path
            self.found.append(_Pair(path, before, after, unseen))

    def add_fields(self, path: str, old: Field, new: Field, formats: set[str]) -> None:
        """Add the types of two fields as a pair to compare.

        Binary and text write a map as a list of entries: messages with the key in field 1 and the
        value in field 2. So if only one of the two fields is a map, the type of the map's values is
        paired with field 2 of the other field's message. JSON writes a map without such entries, so
        that pair is not compared in JSON.
        """
        if bool(old.entry) == bool(new.entry):
            self.add(path, old.type, new.type, formats)
            return
        old_value, new_value = _entry_value(old), _entry_value(new)
        if old_value and new_value:
            self.add(f"{path}.value", old_value.type, new_value.type, formats - {JSON})


def _entry_value(field: Field) -> Field | None:
    """Return the field for a map's values or, if `field` holds messages, their field 2."""
    if field.entry:
        return field.entry[1]
    return field.message.__schema__.by_number.get(2) if field.message else None


def _type_breaks(pairs: _Pairs) -> Iterator[Break]:
    for path, old, new, formats in pairs.found:  # This list grows as fields lead to more pairs.
        if old is new:
            continue
        if isinstance(old, EnumSchema):
            was_reserved = reserved_in_enum(old) or Reserved()
            # An enum that is declared in Python has no way to reserve numbers or names. Assume that
            # it keeps the reservations of the old enum.
            reserved = reserved_in_enum(new) or was_reserved
            yield from filter_by_format(formats, enum_breaks(path, old, new, reserved))
            yield from filter_by_format(
                formats, unreserved_breaks(path, was_reserved, reserved, new.names)
            )
        else:
            yield from filter_by_format(formats, message_breaks(path, old, new))
            for before, after in pair_fields(old, new).items():
                pairs.add_fields(f"{path}.{before.name}", before, after, formats)


def _json_form_breaks(path: str, old: type, new: type) -> Iterator[Break]:
    if effects := json_form_effects(old, new):
        yield Break(path, f"{full_name(old)} became {full_name(new)}", effects)


def _removed_messages(old: Registry, pairs: _Pairs, imported: set[str]) -> Iterator[Break]:
    """Yield a break for each old message type that was removed.

    A type is not reported if it is paired with a new type, or if a paired old type uses it,
    directly or indirectly. In that case the field that used the type was removed or changed, and
    that field is checked instead.
    """
    kept = [pair.old for pair in pairs.found if isinstance(pair.old, Schema)]
    covered = set(kept)
    for schema in kept:
        inner = {field.message.__schema__ for field in schema.fields if field.message} - covered
        covered |= inner
        kept += inner
    for name, cls in old.items():
        is_message = isinstance(cls.__schema__, Schema)
        if is_message and cls.__schema__ not in covered and name not in imported:
            yield Break(
                name, "removed", in_all_formats("old data of this type has no class to read it")
            )


def _imported_names(old: Registry, new: Registry) -> set[str]:
    """Return the names of the types and services that the old version only imports.

    These belong to another schema, so their absence from the new version is not reported.
    """
    names = [*old, *old.services]
    imported = {name for name in names if name.startswith("google.protobuf.")}
    if isinstance(old, LoadedRegistry):
        own_files = set(old.roots) - _dropped_imports(old, new)
        imported.update(name for name in names if old.file_of(name) not in own_files)
    return imported


def _dropped_imports(old: LoadedRegistry, new: Registry) -> set[str]:
    """Return the files of an old descriptor set that seem to be imports that `new` has dropped.

    A descriptor set (a compiled schema) does not say which files are the user's own, and which were
    added by protoc's `--include_imports`. So a file counts as a dropped import if another old file
    imports it, and `new` has neither the file nor any of its types and services.
    """
    files = {symbol.file for symbol in old.scopes.symbols}
    imports = {name for file in files if file.source is None for name in file.imports}
    kept = {
        old.file_of(name) for name in [*old, *old.services] if name in new or name in new.services
    }
    if isinstance(new, LoadedRegistry):
        kept.update(symbol.file.name for symbol in new.scopes.symbols)
    return imports - kept


def _service_breaks(
    old: Registry, new: Registry, pairs: _Pairs, imported: set[str]
) -> Iterator[Break]:
    """Yield the breaking changes to services, and add their requests and responses to `pairs`.

    If the old version is a loaded schema, and the new version is Python classes with no services at
    all, then the services are not reported as removed.
    """
    if not new.services and isinstance(old, LoadedRegistry) and not isinstance(new, LoadedRegistry):
        return
    for service in old.services.values():
        methods = new.services[service.name].methods if service.name in new.services else {}
        for name, before in service.methods.items():
            path, after = f"{service.name}.{name}", methods.get(name)
            if after:
                pairs.add(f"{path}.request", before.request, after.request)
                pairs.add(f"{path}.response", before.response, after.response)
                yield from _json_form_breaks(f"{path}.request", before.request, after.request)
                yield from _json_form_breaks(f"{path}.response", before.response, after.response)
                yield from _stream_breaks(path, before, after)
            elif service.name not in imported:
                yield Break(
                    path, "removed", {BINARY: f"an old client's call of {before.path} fails"}
                )


def _stream_breaks(path: str, old: Method, new: Method) -> Iterator[Break]:
    for part, was_stream, is_stream in (
        ("request", old.client_streaming, new.client_streaming),
        ("response", old.server_streaming, new.server_streaming),
    ):
        if was_stream != is_stream:
            change = f"the {part} {'became' if is_stream else 'is no longer'} a stream"
            yield Break(path, change, {BINARY: f"a call with no {part} or with several fails"})
