"""The standard streams of a command: colour, notes, and streams that were closed."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from pywire.errors import printable

_COLOURS = {
    "added": "32",
    "removed": "31",
    "changed": "33",
    "moved": "36",
    "heading": "1",
    "bar": "36",
    "tag": "36",
    "length": "33",
    "value": "32",
    "name": "1",
    "aside": "2",
    "fault": "1;31",
}


def paint(text: str, role: str) -> str:
    """Return `text` in the colour for `role`, if standard output should have colour."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return text
    return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m"


def note(text: str) -> None:
    """Print `text` on standard error, after "pywire:", with control characters escaped."""
    print("pywire:", "\n".join(map(printable, text.split("\n"))), file=sys.stderr)


def write_lines(lines: Iterable[str]) -> None:
    """Print lines with the same line ends on every system, for output that a program reads."""
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)


def replace_closed_streams() -> None:
    """Open the null device for each standard stream that the caller closed, as with `>&-`.

    Otherwise the next file to be opened would get that stream's descriptor. Notes are then
    discarded. Reading input or writing output still fails, as it should, because for those two
    streams the device is opened in the wrong direction.
    """
    for name, flags, mode in (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode, encoding="utf-8"))
