"""All that is particular to terminals: colour, and keeping bytes away from them."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import BinaryIO

from pywire.errors import PywireError, printable
from pywire.files.compression import deflated
from pywire.files.storage import forward_only, replacing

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
    """`text` in the colour of its role, if standard output should have colour."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return text
    return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m"


def note(text: str) -> None:
    """Say something on standard error."""
    print("pywire:", "\n".join(map(printable, text.split("\n"))), file=sys.stderr)


def write_output(chunks: Iterable[bytes], name: str, binary: bool) -> None:
    """Write to a file, compressed if its name says so, or for `-` to standard output."""
    with binary_output(name) if binary else _output(name) as file:
        file.writelines(deflated(chunks, name))


@contextmanager
def binary_output(name: str) -> Iterator[BinaryIO]:
    """A file that is replaced once it is complete or, for `-`, standard output. Not a terminal."""
    with _output(name) as file:
        if file.isatty():
            reason = "binary output would garble the terminal; name a file, or redirect it"
            raise PywireError(reason)
        yield file


def _output(name: str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(forward_only(sys.stdout.buffer)) if name == "-" else replacing(name)


def replace_closed_streams() -> None:
    """Stand in for each standard stream that the caller closed, as with `>&-`.

    Otherwise the next file to be opened would get its number. Notes then go nowhere, while reading
    input or writing output fails as it should, since the stand-in is open the other way.
    """
    for name, flags, mode in (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode, encoding="utf-8"))


def refuse_overwrite(output: str, *inputs: str) -> None:
    """Raise if the output is one of the inputs, under any name. `-` is a standard stream."""
    for name in inputs:
        with suppress(OSError):
            source = os.stat(sys.stdin.fileno() if name == "-" else name)
            target = os.stat(sys.stdout.fileno() if output == "-" else output)
            if stat.S_ISREG(source.st_mode) and os.path.samestat(source, target):
                raise PywireError(f"the output would overwrite the input {name}; name another file")
