"""The text that `explain` prints for a whole input: a dump of each record, or a table of sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pywire.errors import PywireError
from pywire.lab.explaining.dump import Dump, Paint
from pywire.lab.explaining.inputs import ExplainInput
from pywire.lab.explaining.selection import FieldSelection, ShownRecord
from pywire.lab.explaining.sizes import Sizes
from pywire.lab.parts import Part


@dataclass(frozen=True)
class TextOptions:
    """The options for the text output of `explain`."""

    varints: bool = False
    full: bool = False
    sizes: bool = False
    paint: Paint = lambda text, role: text


def text_lines(
    input: ExplainInput,
    selection: FieldSelection,
    options: TextOptions,
    on_fault: Callable[[PywireError], object],
) -> Iterator[str]:
    """Yield the lines of `explain`. After a record's lines, pass its first fault to `on_fault`."""
    if options.sizes:
        yield from _size_lines(input, selection, on_fault)
        return
    for shown_record in selection.shown_records(input):
        if isinstance(shown_record, PywireError):
            yield options.paint(f"# {_without_file(shown_record)}", "fault")
            on_fault(shown_record)
            continue
        record, faults = shown_record.record, list[PywireError]()
        if input.is_stream:
            size = f"{len(record.content)} bytes at offset {record.place}"
            yield options.paint(f"# record {record.number}: {size}", "heading")
        dump = Dump(record.content, options.varints, options.full, options.paint)
        yield dump.heading(input.type_name if input.is_guessed else "")
        for part in _noting_first_fault(input, shown_record, faults):
            yield from dump.lines(part)
        for fault in faults:
            on_fault(fault)


def _size_lines(
    input: ExplainInput, selection: FieldSelection, on_fault: Callable[[PywireError], object]
) -> Iterator[str]:
    sizes, faults = Sizes(), list[PywireError]()
    for shown_record in selection.shown_records(input):
        if isinstance(shown_record, PywireError):
            faults.append(shown_record)
        else:
            sizes.add(
                len(shown_record.record.content), _noting_first_fault(input, shown_record, faults)
            )
    yield from sizes.lines()
    for fault in faults:
        yield f"# {_without_file(fault)}"
        on_fault(fault)


def _noting_first_fault(
    input: ExplainInput, shown_record: ShownRecord, faults: list[PywireError]
) -> Iterator[Part]:
    """Yield the parts of a record, and add the first fault among them to `faults`."""
    is_first_fault = True
    for part in shown_record.parts:
        if part.fault and is_first_fault:
            faults.append(input.error_in_file(part.fault, shown_record.record))
            is_first_fault = False
        yield part


def _without_file(error: PywireError) -> str:
    """Return the text of an error without the file's name and without advice."""
    record = [] if error.record is None else [f"record {error.record}"]
    return ": ".join(filter(None, [", ".join([*record, *error.places()]), error.reason]))
