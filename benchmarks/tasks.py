"""One timed run of one task, in a library's own process, with the collector on."""

from __future__ import annotations

import gc
import re
import tempfile
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import pywire
from benchmarks.libraries import PYWIRE, Library, library
from benchmarks.workload import Workload

Clock = Callable[[], float]

_KNOWN_FIELDS_ONLY = "to_text", "to_json", "from_text", "from_json", "from_dict"
_NUMBERED_FIELD = re.compile(r"^( *)\d+(?:: .*| \{\n(?:.*\n)*?\1\})\n", re.MULTILINE)


def run(
    name: str, task: str, workload: Workload, descriptors: bytes, clock: Clock, check: bool
) -> float | None:
    """Seconds or, if `check` finds that the result has other content than it should, `None`."""
    codec = library(name, workload.cls, descriptors)
    work, prepare = _steps(codec, task, workload.cls)
    # Each call has input of its own, since Google's messages remember their sizes.
    inputs = [prepare(workload.data) for _ in range(workload.calls)]
    gc.collect()
    start = clock()
    results = list(map(work, inputs))
    seconds = clock() - start
    if check and not _is_right(codec, task, workload.cls, workload.data, results[0]):
        return None
    return seconds


def _steps(
    codec: Library, task: str, cls: Any
) -> tuple[Callable[[Any], Any], Callable[[bytes], Any]]:
    """What is timed, and what makes its input."""
    if task in ("from_text", "from_json"):
        return getattr(codec, task), partial(_written, task.replace("from", "to"), cls)
    if task == "load":
        return partial(pywire.load, cls), _saved
    if task == "to_dict":
        return pywire.to_dict, codec.decode
    if task == "from_dict":
        return partial(pywire.from_dict, cls), partial(_written, "to_dict", cls)
    if task == "encode built":
        return codec.encode, codec.build
    if task == "decode and read all":
        return lambda data: _read_all(codec.decode(data), cls, codec.child), bytes
    if task == "read_stream":
        return lambda data: sum(1 for _ in codec.records(data)), bytes
    return getattr(codec, task), bytes if task == "decode" else codec.decode


def _is_right(codec: Library, task: str, cls: Any, data: bytes, result: Any) -> bool:
    ours = library(PYWIRE, cls, b"")
    if task == "read_stream":
        pairs = zip(codec.records(data), ours.records(data), strict=True)
        return all(ours.decode(codec.encode(theirs)) == mine for theirs, mine in pairs)
    if task == "decode and read all":
        return bool(result == _read_all(ours.decode(data), cls, getattr))
    if task == "to_text":
        # Google prints unknown fields without their wire types, so they cannot be read back.
        found = ours.from_text(_NUMBERED_FIELD.sub("", result))
    elif task == "to_json":
        found = ours.from_json(result)
    elif task == "to_dict":
        found = pywire.from_dict(cls, result)
    else:
        found = ours.decode(result if isinstance(result, bytes) else codec.encode(result))
    return bool(
        found == (_known_part(cls, data) if task in _KNOWN_FIELDS_ONLY else ours.decode(data))
    )


@lru_cache(1)
def _saved(data: bytes) -> Path:
    """The path of a file that holds the data."""
    path = Path(_folder().name, "message.pb")
    path.write_bytes(data)
    return path


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


@lru_cache(1)
def _written(task: str, cls: Any, data: bytes) -> Any:
    """What a reader is given. Neither JSON nor Google's text parser has unknown fields."""
    return getattr(pywire, task)(_known_part(cls, data))


def _known_part(cls: Any, data: bytes) -> Any:
    message = pywire.decode(cls, data)
    pywire.drop_unknown(message)
    return message


def _read_all(message: Any, cls: Any, child: Callable[[Any, str], Any]) -> int:
    """Read each field by name, set or not, and each element. Return the number of values."""
    scalars, lists, nested = _names(cls)
    count = len([getattr(message, name) for name in scalars])
    for name in lists:
        for _ in getattr(message, name):
            count += 1
    for field in nested:
        if field.presence:
            inner = child(message, field.name)
            count += 0 if inner is None else _read_all(inner, field.type, child)
        else:
            items = getattr(message, field.name)
            for item in items.values() if field.entry else items:
                count += _read_all(item, field.type, child)
    return count


@cache
def _names(cls: Any) -> tuple[list[str], list[str], list[pywire.Field]]:
    fields = pywire.fields(cls)
    scalars = [f.name for f in fields if f.scalar and not f.repeated and not f.entry]
    lists = [f.name for f in fields if f.scalar and f.name not in scalars]
    return scalars, lists, [field for field in fields if field.message]
