"""An annotated hex dump: every byte beside what it means."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from pywire.errors import printable
from pywire.lab.parts import Part
from pywire.lab.readings import SHORT, WHOLE, readings
from pywire.wire import WireType, read_varint

Role: TypeAlias = Literal["tag", "length", "value", "name", "aside", "fault", "heading"]
Paint: TypeAlias = Callable[[str, Role], str]

_ROW_BYTES = 8
_ROW_WIDTH = 3 * _ROW_BYTES - 1
_SHOWN_ROWS = 3


@dataclass
class Dump:
    """Makes the lines for the parts of one message. `paint(text, role)` may add colour."""

    data: bytes
    varints: bool
    full: bool
    paint: Paint

    def __post_init__(self) -> None:
        self._width = max(len("offset"), len(str(len(self.data))))

    def heading(self, type_name: str) -> str:
        """The line of column headings.

        The last heading includes `type_name`, unless that is empty.
        """
        field = f"field of {type_name}" if type_name else "field"
        return self.paint(f"{'offset':>{self._width}}  {'bytes':{_ROW_WIDTH}}  {field}", "aside")

    def lines(self, part: Part) -> Iterator[str]:
        """Yield the lines of one part, without the lines of the parts inside it."""
        yield from self._rows(part, self._meaning(part))
        if self.varints:
            yield from self._varint_rows(part)

    def _meaning(self, part: Part) -> str:
        """Return the text beside a part's bytes, such as `2:VARINT 150 (or zigzag 75)`."""
        words = []
        if part.wire_type is not None:
            words.append(self.paint(f"{part.number}:{part.wire_type.name}", "tag"))
        if part.field:
            words.append(self.paint(printable(part.step), "name") + " =")
        found = readings(self.data, part, WHOLE if self.full else SHORT)
        if found:
            is_guessed_list = not part.field and found[0].type.startswith("packed")
            value = found[0].phrase if is_guessed_list else found[0].value
            words.append(self.paint(value, "length" if found[0].is_message else "value"))
        if others := [reading.phrase for reading in found[1:] if reading.phrase]:
            words.append(self.paint(f"(or {', or '.join(others)})", "aside"))
        if part.note:
            words.append(self.paint(f"[{part.note}]", "aside"))
        return "  " * part.depth + " ".join(words)

    def _rows(self, part: Part, meaning: str) -> Iterator[str]:
        """Yield the hex rows of a part, without the bytes of the parts inside it.

        A faulty byte is marked. Unless `full` is set, a long part shows only its first rows and the
        row with the fault.
        """
        stop = part.payload_start if part.children else part.stop
        starts = range(part.start, max(stop, part.start + 1), _ROW_BYTES)
        is_shown_whole = self.full or len(starts) <= _SHOWN_ROWS + 1
        rows: Sequence[int] = range(len(starts) if is_shown_whole else _SHOWN_ROWS)
        faulty_row = 0
        if part.fault:
            faulty_byte = min(part.fault.offset, stop - 1)
            faulty_row = max(faulty_byte - part.start, 0) // _ROW_BYTES
        if faulty_row not in rows:
            rows = [*rows, faulty_row]
        position = part.start
        for row in rows:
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
            (max(part.after_tag, start), min(part.payload_start, stop), "length"),
            (max(part.payload_start, start), stop, "value"),
        )
        cells = [self.paint(self.data[a:b].hex(" "), role) for a, b, role in spans if a < b]
        return " ".join(cells) + "   " * (_ROW_BYTES - (stop - start))

    def _varint_rows(self, part: Part) -> Iterator[str]:
        if part.wire_type is None:
            return
        split = f" = {part.number} << 3 | {part.wire_type:d}"
        yield from self._varint_bit_rows(part, part.start, part.after_tag, "tag", split)
        if part.has_length:
            yield from self._varint_bit_rows(part, part.after_tag, part.payload_start, "length")
        wire_type = part.field.wire_type if part.field else part.wire_type
        if wire_type is WireType.VARINT and not part.fault:
            position = part.payload_start
            shown = part.stop if self.full else position + _SHOWN_ROWS * _ROW_BYTES
            while position < min(part.stop, shown):
                start, position = position, read_varint(self.data, position, part.stop)[1]
                yield from self._varint_bit_rows(part, start, position, "value")

    def _varint_bit_rows(
        self, part: Part, start: int, stop: int, role: Role, ending: str = ""
    ) -> Iterator[str]:
        """Yield a row for each byte of a varint.

        A row shows the byte's top bit, and the amount that its other seven bits add to the value.
        """
        for index, byte in enumerate(self.data[start:stop]):
            text = f"+ ({byte & 0x7F} << {7 * index})" if index else f"{role} {byte & 0x7F}"
            if byte < 0x80:
                if index > 0:
                    text += f" = {read_varint(self.data, start, stop)[0]}"
                text += ending
            if index == 9 and byte > 1:
                text += " (bits past the 64th are dropped)"
            bits = f"  {byte:02x} = {byte >> 7} {byte & 0x7F:07b}"
            left = " " * (self._width + 2) + self.paint(f"{bits:{_ROW_WIDTH}}", role)
            yield f"{left}  {'  ' * (part.depth + 1)}{self.paint(text, 'aside')}"
