"""A helpful error for a missing optional dependency, such as numpy or grpcio."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """If an import in the `with` block fails, name the pip extra that installs the package."""
    try:
        yield
    except ModuleNotFoundError as error:
        reason = f"{error.name} is missing; install the extra pywire-protobuf[{extra}]"
        raise ModuleNotFoundError(reason, name=error.name) from None
