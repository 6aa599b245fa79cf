"""The data of a page: the facts about each field, and the bytes. `model.js` reads it."""

from __future__ import annotations

import base64
from collections.abc import Hashable
from typing import Any

from pywire.errors import PywireError, counted, printable
from pywire.lab.explaining.inputs import ExplainInput
from pywire.lab.explaining.selection import FieldSelection, ShownRecord
from pywire.lab.parts import Part
from pywire.lab.reader_effects import describe_effect
from pywire.lab.readings import DisplayLimits, readings

MOST_FIELDS = 400_000
MOST_BYTES = 6_000_000
"""A page with more fields or bytes would be slow to open, and its lists too tall for a browser."""

_KEPT_OF_PAYLOAD = 2048
_AROUND_FAULT = 64
_SHORTENING = DisplayLimits(characters=_KEPT_OF_PAYLOAD, elements=64)


class Content:
    """Collects the fields and the bytes of an input, up to the limits of a page."""

    def __init__(self, input: ExplainInput, selection: FieldSelection, full: bool) -> None:
        self.faults: list[PywireError] = []
        self.left_out = ""
        self._input = input
        self._selection = selection
        self._kept_of_payload = MOST_BYTES if full else _KEPT_OF_PAYLOAD
        self._records: list[dict[str, Any]] = []
        self._shared: dict[Hashable, int] = {}
        self._fields = self._bytes = 0
        for shown_record in selection.shown_records(input, for_page=True):
            if self._is_full():
                if isinstance(shown_record, PywireError):
                    number = shown_record.record
                else:
                    number = shown_record.record.number
                self._stop(f"before record {number}")
            elif isinstance(shown_record, PywireError):
                self.faults.append(shown_record)
                self._fields += 1
                damage = ": ".join([*shown_record.places(), shown_record.reason])
                self._records.append({"number": shown_record.record, "damage": damage})
            else:
                self._add_record(shown_record)
            if self.left_out:
                break

    def as_json(self) -> dict[str, Any]:
        """Return all the data that the page's scripts need."""
        return {
            "type": self._input.type_name,
            "isStream": self._input.is_stream,
            "path": printable(self._selection.path or ""),
            "depth": self._selection.depth,
            "leftOut": self.left_out,
            "shared": list(self._shared),
            "records": self._records,
        }

    def _add_record(self, shown_record: ShownRecord) -> None:
        record, data = shown_record.record, shown_record.record.content
        starts: list[int] = []
        facts: list[int] = []
        ranges: list[list[int]] = []  # The start and the stop of each range of bytes that is shown.
        fault = None
        self._fields += 1
        for part in shown_record.parts:
            if self._is_full():
                place = f" of record {record.number}" if self._input.is_stream else ""
                self._stop(f"at offset {part.start}{place}")
                break
            self._fields += 1
            fault = fault or part.fault
            starts.append(part.start)
            facts.append(self._share(self._facts(data, part)))
            self._keep_bytes(ranges, part)
        if fault:
            self.faults.append(self._input.error_in_file(fault, record))
        encoded = [[start, base64.b64encode(data[start:stop]).decode()] for start, stop in ranges]
        self._records.append(
            {
                "number": record.number,
                "offset": record.place,
                "size": len(data),
                "starts": starts,
                "facts": facts,
                "ranges": encoded,
            }
        )

    def _facts(self, data: bytes, part: Part) -> tuple[Any, ...]:
        """Return the facts about a part, apart from its offset.

        `readFacts` in model.js reads them in the same order.
        """
        found = readings(data, part, _SHORTENING, unlikely=True)
        field = (
            part.number,
            None if part.wire_type is None else int(part.wire_type),
            printable(part.name),
            part.is_in_entry,
            describe_effect(part),
            part.note,
            part.overwritten_at is not None,
        )
        fault = (part.fault.reason, part.fault.offset) if part.fault else ()
        return (
            part.depth,
            part.after_tag - part.start,
            part.payload_start - part.after_tag,
            part.stop - part.payload_start,
            self._share(field),
            printable(part.step),
            tuple((each.type, each.value, each.is_message) for each in found),
            *fault,
        )

    def _share(self, value: Hashable) -> int:
        """Add `value` to the JSON list `shared` unless it is there already, and return its index.

        Many fields have identical facts, so storing each value once keeps the page small.
        """
        return self._shared.setdefault(value, len(self._shared))

    def _keep_bytes(self, ranges: list[list[int]], part: Part) -> None:
        """Add the range of a part's bytes to `ranges`, without the bytes of the parts inside it.

        For a long payload, add only its first bytes and the bytes around any fault.
        """
        if part.children:
            self._add_range(ranges, part.start, part.payload_start)
            return
        room = min(self._kept_of_payload, MOST_BYTES - self._bytes)
        self._add_range(ranges, part.start, min(part.stop, part.payload_start + room))
        if part.fault and part.fault.offset >= part.payload_start + room:
            offset = part.fault.offset
            self._add_range(ranges, offset - _AROUND_FAULT, min(part.stop, offset + _AROUND_FAULT))

    def _add_range(self, ranges: list[list[int]], start: int, stop: int) -> None:
        """Add a range of bytes to `ranges`, or extend the last range if the two touch."""
        if ranges and start <= ranges[-1][1]:
            self._bytes += stop - ranges[-1][1]
            ranges[-1][1] = stop
        elif start < stop:
            self._bytes += stop - start
            ranges.append([start, stop])

    def _is_full(self) -> bool:
        return self._fields >= MOST_FIELDS or self._bytes >= MOST_BYTES

    def _stop(self, place: str) -> None:
        limits = f"{counted(MOST_FIELDS, 'field')} or {MOST_BYTES // 10**6} MB"
        example = " --path 'record[N]'" if self._input.is_stream else " --path"
        self.left_out = (
            f"The page stops {place}, since a page holds at most {limits}. The rest is not shown, "
            f"and not checked for damage. To see a part of it, use{example}."
        )
