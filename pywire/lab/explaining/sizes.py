"""`explain --sizes`: how many bytes each field takes in all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from pywire.errors import printable
from pywire.lab.parts import Part
from pywire.wire import WireType


class Sizes:
    """Adds up the bytes that each field takes, by the field's path.

    A path here has no list index or map key. So `node[0].name` and `node[1].name` are both counted
    under `node.name`.
    """

    def __init__(self) -> None:
        self._total = 0
        self._bytes: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    def add(self, size: int, parts: Iterable[Part]) -> None:
        """Count one message of `size` bytes. A field's bytes include its tag and its length."""
        self._total += size
        paths: list[str] = []  # The path of the latest part at each depth.
        for part in parts:
            del paths[part.depth :]
            is_message_in_entry = part.is_in_entry and part.kind == "message"
            if is_message_in_entry or part.wire_type is WireType.EGROUP:
                # The size of the enclosing map entry or group already includes this part.
                paths.append(paths[-1] if paths else "")
                continue
            if part.is_in_entry:
                paths.append(f"{paths[-1]} ({part.name}s)")
            else:
                paths.append(f"{paths[-1]}.{part.name}" if paths else part.name)
            self._bytes[paths[-1]] += part.stop - part.start
            self._counts[paths[-1]] += 1

    def lines(self) -> Iterator[str]:
        """Yield the lines of the table, with the largest field first."""
        width = max(len("bytes"), len(str(self._total)))
        yield f"{'bytes':>{width}}   share  {'count':>{width}}  field"
        for path, size in self._bytes.most_common():
            share, count = size / max(self._total, 1), self._counts[path]
            yield f"{size:{width}}  {share:6.1%}  {count:{width}}  {printable(path)}"
