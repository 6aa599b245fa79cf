"""Two versions of a whole schema: which types are compared with which, and what is gone.

Types are paired by their full names, and by the fields and methods that have them. Data does not
hold the name of a type, so a renamed one is compared with what it became.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from pywire.compare.compat.breaks import BINARY, Break, everywhere
from pywire.compare.compat.enums import enum_breaks
from pywire.compare.compat.fields import message_breaks, pair_fields
from pywire.compare.compat.reserved import freed, reserved_in_enums
from pywire.model.enums import EnumSchema
from pywire.model.registry import Registry
from pywire.model.reserved import Reserved
from pywire.model.schema import Schema, full_name
from pywire.model.services import Method
from pywire.proto.registry import LoadedRegistry


def find_breaks(
    old: Registry, new: Registry, renamed: Iterable[tuple[Any, Any]] = ()
) -> list[Break]:
    """All changes that break old data or old readers. `renamed` has more pairs of classes."""
    pairs = _Pairs()
    for before, after in renamed:
        pairs.add(full_name(before), before, after)
    for name in old:
        # Options describe a schema, and come and go with its imports.
        if name in new and not (name.startswith("google.protobuf.") and name.endswith("Options")):
            pairs.add(name, old[name], new[name])
    calls = list(_service_breaks(old, new, pairs))
    breaks = list(_type_breaks(pairs, reserved_in_enums(old), reserved_in_enums(new)))
    return [*breaks, *_removed_messages(old, pairs), *calls]


class _Pairs:
    """The pairs of types to compare, each once, with the path that names it."""

    def __init__(self) -> None:
        self.found: list[tuple[str, Any, Any]] = []
        self._seen: set[tuple[Any, Any]] = set()

    def add(self, path: str, old: Any, new: Any) -> None:
        """Add the schemas of two types, if both are messages or both are enums."""
        before, after = getattr(old, "__schema__", None), getattr(new, "__schema__", None)
        if before and after and type(before) is type(after) and (before, after) not in self._seen:
            self._seen.add((before, after))
            self.found.append((before.name if before.name == after.name else path, before, after))


def _type_breaks(
    pairs: _Pairs, old_enums: dict[str, Reserved], new_enums: dict[str, Reserved]
) -> Iterator[Break]:
    for path, old, new in pairs.found:  # This list grows as fields lead to more pairs.
        if old is new:
            continue
        if isinstance(old, EnumSchema):
            # An enum that is declared in Python cannot reserve, so it has not freed anything.
            was_reserved = old_enums.get(old.name, Reserved())
            reserved = new_enums.get(new.name, was_reserved)
            yield from enum_breaks(path, old, new, reserved)
            yield from freed(path, was_reserved, reserved, new.names)
        else:
            yield from message_breaks(path, old, new)
            for before, after in pair_fields(old, new).items():
                pairs.add(f"{path}.{before.name}", before.type, after.type)


def _removed_messages(old: Registry, pairs: _Pairs) -> Iterator[Break]:
    """A message that went away with the field that had it is that field's concern."""
    kept = [schema for _, schema, _ in pairs.found if isinstance(schema, Schema)]
    covered = set(kept)
    for schema in kept:
        inner = {field.message.__schema__ for field in schema.fields if field.message} - covered
        covered |= inner
        kept += inner
    for name, cls in old.items():
        is_message = isinstance(cls.__schema__, Schema)
        if is_message and cls.__schema__ not in covered and not _is_imported(old, name):
            yield Break(
                name, "removed", everywhere("old data of this type has no class to read it")
            )


def _is_imported(registry: Registry, name: str) -> bool:
    if name.startswith("google.protobuf."):
        return True
    return isinstance(registry, LoadedRegistry) and registry.file_of(name) not in registry.roots


def _service_breaks(old: Registry, new: Registry, pairs: _Pairs) -> Iterator[Break]:
    """A Python module that declares no services has not thereby removed those of its `.proto`."""
    if not new.services and isinstance(old, LoadedRegistry) and not isinstance(new, LoadedRegistry):
        return
    for service in old.services.values():
        methods = new.services[service.name].methods if service.name in new.services else {}
        for name, before in service.methods.items():
            path, after = f"{service.name}.{name}", methods.get(name)
            if after:
                pairs.add(f"{path}.request", before.request, after.request)
                pairs.add(f"{path}.response", before.response, after.response)
                yield from _stream_breaks(path, before, after)
            elif not _is_imported(old, service.name):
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
