"""An annotated hex dump: every byte beside what it means."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from pywire.errors import DecodeError, printable
from pywire.lab.dissection import as_bytes, dissect
from pywire.lab.parts import Part
from pywire.lab.readings import readings
from pywire.model.message import Message
from pywire.wire import Buffer, WireType, read_varint

Role: TypeAlias = Literal["tag", "length", "value", "name", "aside", "fault", "heading"]
Paint: TypeAlias = Callable[[str, Role], str]

_ROW_BYTES = 8
_ROW_WIDTH = 3 * _ROW_BYTES - 1
_SHOWN_ROWS = 3


def explain(
    data: Buffer, cls: type[Message] | None = None, *, varints: bool = False, full: bool = False
) -> str:
    """An annotated hex dump of any bytes, with their faults marked.

    `varints` takes each varint apart, and `full` shows long payloads to their end.
    """
    return "".join(line + "\n" for line in Explanation(as_bytes(data), cls, varints, full))


@dataclass
class Explanation:
    """The lines of `explain`, one at a time. `paint(text, role)` may add colour."""

    data: bytes
    cls: type[Message] | None = None
    varints: bool = False
    full: bool = False
    paint: Paint = lambda text, role: text
    fault: DecodeError | None = None
    """The first fault among the lines so far."""

    def __post_init__(self) -> None:
        self._width = max(len("offset"), len(str(len(self.data))))

    def __iter__(self) -> Iterator[str]:
        yield self.paint(f"{'offset':>{self._width}}  {'bytes':{_ROW_WIDTH}}  field", "aside")
        counts: list[dict[int, int]] = []  # For each level, the elements seen of each list.
        for part in dissect(self.data, self.cls):
            del counts[part.depth + 1 :]
            if len(counts) == part.depth:
                counts.append({})
            self.fault = self.fault or part.fault
            yield from self._rows(part, self._meaning(part, counts[-1]))
            if self.varints:
                yield from self._varint_rows(part)

    def _meaning(self, part: Part, counts: dict[int, int]) -> str:
        words = []
        if part.wire_type is not None:
            words.append(self.paint(f"{part.number}:{part.wire_type.name}", "tag"))
        if part.field:
            index = None
            if part.field.repeated and not part.field.packable:
                index = counts[part.number] = counts.get(part.number, -1) + 1
            words.append(self.paint(printable(part.field.step(index)), "name") + " =")
        found = readings(self.data, part, self.full)
        if found:
            words.append(self.paint(found[0], "length" if part.inside is not None else "value"))
        if len(found) > 1:
            words.append(self.paint(f"(or {', or '.join(found[1:])})", "aside"))
        return "  " * part.depth + " ".join(words)

    def _rows(self, part: Part, meaning: str) -> Iterator[str]:
        """The part's own bytes, with the fault marked. The middle of a long one is left out."""
        stop = part.payload if part.inside else part.stop
        starts = range(part.start, max(stop, part.start + 1), _ROW_BYTES)
        rows = range(len(starts) if self.full or len(starts) <= _SHOWN_ROWS + 1 else _SHOWN_ROWS)
        faulty = min(part.fault.offset - part.start, stop - 1 - part.start) if part.fault else -1
        faulty_row = max(faulty, 0) // _ROW_BYTES
        position = part.start
        for row in rows if faulty_row in rows else (*rows, faulty_row):
            if starts[row] > position:
                yield self._gap(starts[row] - position)
            position = min(starts[row] + _ROW_BYTES, stop)
            yield self._row(starts[row], self._hex(part, starts[row], position), meaning).rstrip()
            meaning = ""
            if part.fault and row == faulty_row:
                marker = "   " * (part.fault.offset - starts[row]) + f"^^ {part.fault.reason}"
                yield " " * (self._width + 2) + self.paint(marker, "fault")
        if stop > position:
            yield self._gap(stop - position)

    def _row(self, offset: int, left: str, right: str) -> str:
        return f"{self.paint(f'{offset:{self._width}}', 'aside')}  {left}  {right}"

    def _gap(self, size: int) -> str:
        return " " * (self._width + 2) + self.paint(f"... {size} more bytes", "aside")

    def _hex(self, part: Part, start: int, stop: int) -> str:
        spans: tuple[tuple[int, int, Role], ...] = (
            (start, min(part.after_tag, stop), "tag"),
            (max(part.after_tag, start), min(part.payload, stop), "length"),
            (max(part.payload, start), stop, "value"),
        )
        cells = [self.paint(self.data[a:b].hex(" "), role) for a, b, role in spans if a < b]
        return " ".join(cells) + "   " * (_ROW_BYTES - (stop - start))

    def _varint_rows(self, part: Part) -> Iterator[str]:
        if part.wire_type is None:
            return
        split = f" = {part.number} << 3 | {part.wire_type:d}"
        yield from self._take_apart(part, part.start, part.after_tag, "tag", split)
        if part.has_length:
            yield from self._take_apart(part, part.after_tag, part.payload, "length")
        wire_type = part.field.wire_type if part.field else part.wire_type
        if wire_type is WireType.VARINT and not part.fault:
            position = part.payload
            shown = part.stop if self.full else position + _SHOWN_ROWS * _ROW_BYTES
            while position < min(part.stop, shown):
                start, position = position, read_varint(self.data, position, part.stop)[1]
                yield from self._take_apart(part, start, position, "value")

    def _take_apart(
        self, part: Part, start: int, stop: int, role: Role, ending: str = ""
    ) -> Iterator[str]:
        """A row for each byte of a varint: its top bit, and what the other seven add."""
        for index, byte in enumerate(self.data[start:stop]):
            text = f"+ ({byte & 0x7F} << {7 * index})" if index else f"{role} {byte & 0x7F}"
            if byte < 0x80:
                text += f" = {read_varint(self.data, start, stop)[0]}" * (index > 0) + ending
            bits = f"  {byte:02x} = {byte >> 7} {byte & 0x7F:07b}"
            left = " " * (self._width + 2) + self.paint(f"{bits:{_ROW_WIDTH}}", role)
            yield f"{left}  {'  ' * (part.depth + 1)}{self.paint(text, 'aside')}"
