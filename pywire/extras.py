"""Imports of packages that only an extra installs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into one line that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        reason = f"{error.name} is missing; install the extra pywire-protobuf[{extra}]"
        raise ModuleNotFoundError(reason, name=error.name) from None
