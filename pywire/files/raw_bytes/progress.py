"""Progress bars, which show on standard error if that is a terminal and the work takes long."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_QUICKLY_READ = 2**18


@contextmanager
def reading_bar(name: str) -> Iterator[Callable[[int], object] | None]:
    """Show a bar for reading a file, and give a function to call with the size of each chunk.

    This gives `None` instead if there is no terminal, or if the file is small.
    """
    total = os.path.getsize(name) if os.path.isfile(name) else None
    if not _has_terminal() or (total is not None and total < _QUICKLY_READ):
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit="B", unit_scale=True, delay=1, leave=False) as bar:
        yield bar.update


def with_progress(files: list[T]) -> Iterable[T]:
    """Iterate over `files`, with a bar that shows how many of them are done."""
    if len(files) < 2 or not _has_terminal():
        return files
    from tqdm import tqdm

    return tqdm(files, unit="file", delay=1, leave=False)


def _has_terminal() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())
