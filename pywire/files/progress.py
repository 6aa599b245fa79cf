"""A progress bar for reading a long file."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator

_QUICKLY_READ = 2**18


def with_progress(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """`chunks` of a file, with a bar once they take long, if standard error is a terminal."""
    total = os.path.getsize(name) if os.path.isfile(name) else None
    if not (sys.stderr and sys.stderr.isatty()) or (total is not None and total < _QUICKLY_READ):
        yield from chunks
        return
    from tqdm import tqdm

    with tqdm(total=total, unit="B", unit_scale=True, delay=1, leave=False) as bar:
        for chunk in chunks:
            bar.update(len(chunk))
            yield chunk


def counted(names: list[str]) -> Iterable[str]:
    """`names`, with such a bar for how many are done. Each file alone may be too quick for one."""
    if len(names) < 2 or not (sys.stderr and sys.stderr.isatty()):
        return names
    from tqdm import tqdm

    return tqdm(names, unit="file", delay=1, leave=False)
