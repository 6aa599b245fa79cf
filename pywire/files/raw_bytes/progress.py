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
    """A function to call with the size of each chunk of a file, or `None` if no bar can show."""
    total = os.path.getsize(name) if os.path.isfile(name) else None
    if not _has_terminal() or (total is not None and total < _QUICKLY_READ):
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit="B", unit_scale=True, delay=1, leave=False) as bar:
        yield bar.update


def with_progress(files: list[T]) -> Iterable[T]:
    """`files`, with a bar for how many are done. Each file alone may be too quick to get a bar."""
    if len(files) < 2 or not _has_terminal():
        return files
    from tqdm import tqdm

    return tqdm(files, unit="file", delay=1, leave=False)


def _has_terminal() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())
