"""The text that `explain` prints for a whole input: a dump of each record, or a table of sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pywire.errors import PywireError
from pywire.lab.explaining.dump import Dump, Paint
from pywire.lab.explaining.focus import Focus, Section
from pywire.lab.explaining.sizes import Sizes
from pywire.lab.explaining.subject import Subject
from pywire.lab.parts import Part


@dataclass(frozen=True)
class TextOptions:
    """The options for the text output of `explain`."""

    varints: bool = False
    full: bool = False
    sizes: bool = False
    paint: Paint = lambda text, role: text


def text_lines(
    subject: Subject, focus: Focus, options: TextOptions, on_fault: Callable[[PywireError], object]
) -> Iterator[str]:
    """The lines of `explain`. `on_fault` gets the first fault of each record, after it is shown."""
    if options.sizes:
        yield from _size_lines(subject, focus, on_fault)
        return
    for section in focus.sections(subject):
        if isinstance(section, PywireError):
            yield options.paint(f"# {_without_file(section)}", "fault")
            on_fault(section)
            continue
        record, faults = section.record, list[PywireError]()
        if subject.is_stream:
            size = f"{len(record.content)} bytes at offset {record.place}"
            yield options.paint(f"# record {record.number}: {size}", "heading")
        dump = Dump(record.content, options.varints, options.full, options.paint)
        yield dump.heading(subject.type_name if subject.is_guessed else "")
        for part in _noting_first_fault(subject, section, faults):
            yield from dump.lines(part)
        for fault in faults:
            on_fault(fault)


def _size_lines(
    subject: Subject, focus: Focus, on_fault: Callable[[PywireError], object]
) -> Iterator[str]:
    sizes, faults = Sizes(), list[PywireError]()
    for section in focus.sections(subject):
        if isinstance(section, PywireError):
            faults.append(section)
        else:
            sizes.add(len(section.record.content), _noting_first_fault(subject, section, faults))
    yield from sizes.lines()
    for fault in faults:
        yield f"# {_without_file(fault)}"
        on_fault(fault)


def _noting_first_fault(
    subject: Subject, section: Section, faults: list[PywireError]
) -> Iterator[Part]:
    """The parts of a section. The first fault among them is added to `faults`."""
    is_sound = True
    for part in section.parts:
        if part.fault and is_sound:
            faults.append(subject.placed(part.fault, section.record))
            is_sound = False
        yield part


def _without_file(error: PywireError) -> str:
    record = [] if error.record is None else [f"record {error.record}"]
    return ": ".join(filter(None, [", ".join([*record, *error.places()]), error.reason]))
