"""Chooses the parts of an input to show: all, those at a path, or those in the top levels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pywire.binary.reader import decode
from pywire.errors import Advice, DecodeError, PywireError, SchemaError, shown
from pywire.files.framing.records import Record
from pywire.lab.dissection import Dissection, payload_of
from pywire.lab.explaining.inputs import ExplainInput
from pywire.lab.parts import Part
from pywire.model.element_names import element_name
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.paths import list_key, parse_path, split_path, split_record

_VALUE_OF_ENTRY = 2


class _NumberedStep(NamedTuple):
    """One step of a path: a field number, and an optional list index or map key."""

    number: int | None
    """`None` matches every unknown field."""
    key: Any = None
    field: Field | None = None


class ShownRecord(NamedTuple):
    """A record and those of its parts that are shown, in wire order."""

    record: Record
    parts: Iterator[Part]


@dataclass(frozen=True)
class FieldSelection:
    """The choice of fields to show, as `--path` and `--depth` give it.

    `depth` counts levels from the field at `path`, or from the top if there is no path.
    """

    path: str | None = None
    depth: int | None = None

    def __post_init__(self) -> None:
        is_positive = isinstance(self.depth, int) and self.depth > 0
        if self.depth is not None and not is_positive:
            raise PywireError(f"expected a depth from 1 up, found {shown(self.depth)}")
        if not (self.path is None or isinstance(self.path, str)):
            raise SchemaError(f"expected a path as a string, found {shown(self.path)}")

    def shown_records(
        self, input: ExplainInput, for_page: bool = False
    ) -> Iterator[ShownRecord | PywireError]:
        """Yield a `ShownRecord` for each record that has fields to show.

        For a record whose frame (the length or checksum around it) is damaged, yield the error.
        `for_page` is described at `Dissection`.
        """
        wanted_record, steps = self._steps(input)
        is_anything_shown = self.path is None
        for record in input.records:
            if isinstance(record, PywireError):
                is_anything_shown = True
                yield record
            elif wanted_record in (None, record.number):
                dissection = Dissection(record.content, input.cls, input.guesser, for_page)
                parts = self._parts_at(dissection, dissection.top(), steps)
                first = next(parts, None)
                if first or not steps:
                    is_anything_shown = True
                    yield ShownRecord(record, _with_first(first, parts))
                if wanted_record is not None:
                    break
        if not is_anything_shown:
            raise PywireError(f"there is no field at the path {shown(self.path)}")

    def _steps(self, input: ExplainInput) -> tuple[int | None, list[_NumberedStep]]:
        """Parse the path. Return the index of the record that it names, if any, and its other
        steps.
        """
        if self.path is None:
            return None, []
        record, path = split_record(input.cls or Message, self.path)
        if isinstance(record, str):
            raise SchemaError(f"expected the index of a record, found {shown(record)}")
        if path is None:
            return record, []
        if input.cls is None or path[:1].isdecimal():
            return record, _numbered_steps(path)
        steps: list[_NumberedStep] = []
        for field, key in parse_path(input.cls, path):
            if steps and steps[-1].field and steps[-1].field.entry:
                steps.append(_NumberedStep(_VALUE_OF_ENTRY))
            steps.append(_NumberedStep(field.number, key, field) if field else _NumberedStep(key))
        return record, steps

    def _parts_at(
        self, dissection: Dissection, parts: list[Part], steps: list[_NumberedStep]
    ) -> Iterator[Part]:
        """Yield the parts that `steps` lead to, each after the parts that enclose it.

        A damaged part in any message along the path is yielded too, even if no step names it.
        """
        if not steps:
            yield from dissection.walk(parts, self.depth)
            return
        chosen = {id(part) for part in _matching(dissection.data, parts, steps[0])}
        for part in parts:
            if id(part) not in chosen:
                if part.fault or not part.is_well_formed:
                    yield from dissection.walk([part], None if part.children else 1)
            elif len(steps) == 1:
                yield from dissection.walk([part], self.depth)
            else:
                dissection.open(part)
                inner = self._parts_at(dissection, part.children or [], steps[1:])
                first = next(inner, None)
                if first or part.fault:
                    yield part
                    yield from _with_first(first, inner)


def _with_first(first: Part | None, rest: Iterator[Part]) -> Iterator[Part]:
    """Undo `first = next(rest, None)`: yield `first`, if there was one, and then `rest`."""
    if first:
        yield first
        yield from rest


def _numbered_steps(path: str) -> list[_NumberedStep]:
    """Parse a path of field numbers, such as `1[2].3`."""
    steps, rest = split_path(path)
    keys = [None if subscript is None else list_key(subscript) for _, subscript in steps]
    are_numbers = all(name.isdecimal() and len(name) < 10 for name, _ in steps)
    if rest or not steps or not are_numbers or any(isinstance(key, str) for key in keys):
        error = SchemaError(f"expected a path of field numbers such as 1[2].3, found {shown(path)}")
        raise error.advise(Advice("to use field names, give a type with {}", cls=None))
    return [_NumberedStep(int(name), key) for (name, _), key in zip(steps, keys, strict=True)]


def _matching(data: bytes, parts: list[Part], step: _NumberedStep) -> list[Part]:
    """Return the parts of one message that a step names."""
    if step.number is None:
        return [part for part in parts if part.field is None]
    field, key = step.field, step.key
    found = [part for part in parts if part.number == step.number]
    # A packed list is a single part, so an index cannot select one of its elements.
    if key is None or (field and field.packable):
        return found
    if field is None:
        return [found[key]] if -len(found) <= key < len(found) else []
    found = [part for part in found if part.field]
    if not field.entry and isinstance(key, str):
        return [part for part in found if _name_of(data, part, field) == key]
    if not field.entry and key < 0 and found:
        key += found[-1].key + 1
    return [part for part in found if part.key == key]


def _name_of(data: bytes, element: Part, field: Field) -> str:
    """Return the name by which a path can pick this element of a list, or "" if it has none."""
    with suppress(DecodeError):
        return element_name(decode(field.type, payload_of(data, element)))
    return ""
