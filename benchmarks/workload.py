"""What is measured: the bytes of one message, and the class to read them with."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pywire import Message, Registry, encode, load_proto

PROTOS = Path(__file__).with_name("protos")


class Workload(NamedTuple):
    """The bytes of a message of class `cls`. A small one is handled `calls` times in each run."""

    name: str
    cls: Any
    data: bytes
    proto: Path | None = None
    """The file that the class was loaded from, if any. The peers get it through protoc."""
    calls: int = 1


def encoded(name: str, message: Message, proto: Path | None = None) -> Workload:
    """The workload that holds a message."""
    return Workload(name, type(message), encode(message), proto)


@cache
def types_of(proto: Path) -> Registry:
    """The classes of a `.proto` file, loaded once."""
    return load_proto(proto)
