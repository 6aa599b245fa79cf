"""Reserved numbers and names, arranged so that each is quick to look up."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable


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

    def __contains__(self, key: int | str) -> bool:
        return key in self.names if isinstance(key, str) else self.span_of(key) is not None
