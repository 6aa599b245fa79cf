"""Reserved numbers and names, which no field of a message or member of an enum may use.

A schema reserves the number of a deleted field, so that a new field cannot misread old data.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable


class Reserved:
    """The numbers and names that one message or enum reserves. Test for either with `in`."""

    def __init__(self, items: Iterable[int | range | str] = ()) -> None:
        self.names: dict[str, None] = {}
        """The reserved names. A dict serves as a set that keeps its order."""
        spans = []
        for item in items:
            if isinstance(item, str):
                self.names[item] = None
            elif isinstance(item, int):
                spans.append(range(item, item + 1))
            elif item.step == 1:
                spans.append(item)
            else:
                spans += [range(number, number + 1) for number in item]
        self.spans: list[range] = []
        """The reserved numbers in ascending order. Ranges that touch or overlap are joined."""
        for span in sorted(filter(None, spans), key=lambda span: span.start):
            if self.spans and span.start <= self.spans[-1].stop:
                last = self.spans.pop()
                span = range(last.start, max(last.stop, span.stop))
            self.spans.append(span)

    def span_of(self, number: int) -> range | None:
        """Return the reserved range that contains `number`, or `None` if it is not reserved."""
        index = bisect_right(self.spans, number, key=lambda span: span.start) - 1
        return self.spans[index] if index >= 0 and number in self.spans[index] else None

    def __contains__(self, key: int | str) -> bool:
        return key in self.names if isinstance(key, str) else self.span_of(key) is not None
