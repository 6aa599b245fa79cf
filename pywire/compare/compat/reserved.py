"""Reserved numbers and names: a schema's promise that what was removed will not come back."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pywire.compare.compat.breaks import BINARY, JSON, TEXT, Break, effect
from pywire.errors import shown
from pywire.model.registry import Registry
from pywire.proto.registry import LoadedRegistry


class Reserved:
    """What one message or enum reserves."""

    def __init__(self, items: Iterable[int | range | str] = ()) -> None:
        self.names: dict[str, None] = {}
        spans = []
        for item in items:
            if isinstance(item, str):
                self.names[item] = None
            elif isinstance(item, int):
                spans.append(range(item, item + 1))
            else:
                spans += [item] if item.step == 1 else [range(n, n + 1) for n in item]
        self.spans: list[range] = []
        """In ascending order. Those that touch are joined."""
        for span in sorted(filter(None, spans), key=lambda span: span.start):
            if self.spans and span.start <= self.spans[-1].stop:
                last = self.spans.pop()
                span = range(last.start, max(last.stop, span.stop))
            self.spans.append(span)

    def span_of(self, number: int) -> range | None:
        """The span that holds a number, if it is reserved."""
        index = bisect_right(self.spans, number, key=lambda span: span.start) - 1
        return self.spans[index] if index >= 0 and number in self.spans[index] else None

    def removal(self, name: str, number: int, fate: str) -> tuple[str, dict[str, str]]:
        """The change and its effects, of which there are none if old values are given up.

        To reserve the number says that of binary, and to reserve the name says it of the others.
        """
        unreserved, effects = [], {}
        if not self.span_of(number):
            unreserved.append("number")
            effects[BINARY] = effect(shown(name), fate)
        if name not in self.names:
            unreserved.append("name")
            effects[JSON] = effects[TEXT] = effect(shown(name), "is refused")
        return f"removed without reserving its {' and '.join(unreserved)}", effects


def freed(path: str, old: Reserved, new: Reserved, used: Mapping[int, str]) -> Iterator[Break]:
    """What is no longer reserved. `used` has the names that the new type gives to its numbers."""
    older = "a value in data from before it was reserved"
    reused = {number: span for number in used if (span := old.span_of(number))}
    for number in reused:
        change = f"has the number {number}, which was reserved"
        yield Break(
            f"{path}.{used[number]}", change, {BINARY: f"{older} is read as {used[number]}"}
        )
    reported = set(reused.values())
    for span in old.spans:
        kept = new.span_of(span.start)
        if span not in reported and not (kept and kept.stop >= span.stop):
            change = f"the number {kept.stop if kept else span.start} is no longer reserved"
            yield Break(path, change, {BINARY: f"{older} is misread once the number is used again"})
    for name in old.names:
        if name not in new.names:
            effects = dict.fromkeys((JSON, TEXT), f"{older} is misread once the name is used again")
            yield Break(path, f"the name {name} is no longer reserved", effects)


def reserved_in_enums(registry: Registry) -> dict[str, Reserved]:
    """By each enum's full name. Only descriptors have this; an enum class reserves nothing."""
    files = registry.descriptor_set().file if isinstance(registry, LoadedRegistry) else []
    scopes: list[tuple[str, Any, Any]] = [
        (f"{file.package}." if file.package else "", file.enum_type, file.message_type)
        for file in files
    ]
    found = {}
    for prefix, enums, messages in scopes:
        scopes += [(f"{prefix}{m.name}.", m.enum_type, m.nested_type) for m in messages]
        for enum in enums:
            spans = [range(span.start, span.end + 1) for span in enum.reserved_range]
            found[prefix + enum.name] = Reserved([*spans, *enum.reserved_name])
    return found
