"""One timed run of one task, in a library's own process, with the collector on."""

from __future__ import annotations

import gc
import pickle
import re
import tempfile
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import pywire
from benchmarks.libraries import PYWIRE, Library, library
from benchmarks.workload import Workload
from pywire.model.storage import held_fields
from pywire.schemas.tensorflow import GraphDef, NodeDef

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
    if task == "unpickle":
        return pickle.loads, lambda data: pickle.dumps(_plain_objects(codec.decode(data)))
    if task == "names and ops":
        return codec.names_and_ops, bytes
    if task == "read_elements":
        return lambda path: sum(1 for _ in pywire.read_elements(cls, path, "node")), _saved
    if task == "read nodes as a stream":
        return lambda path: sum(1 for _ in pywire.read_stream(NodeDef, path, "delimited")), _framed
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
    if task == "unpickle":
        return vars(result).keys() == vars(_plain_objects(ours.decode(data))).keys()
    if task == "names and ops":
        return bool(result == [(node.name, node.op) for node in ours.decode(data).node])
    if task in ("read_elements", "read nodes as a stream"):
        return bool(result == len(ours.decode(data).node))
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


@lru_cache(1)
def _framed(graph: bytes) -> Path:
    """The path of a delimited stream of a graph's nodes."""
    path = Path(_folder().name, "nodes.bin")
    pywire.write_stream(pywire.decode(GraphDef, graph).node, path, "delimited")
    return path


class _Plain:
    """An object that `pickle` makes in C, with no Python code of ours."""


def _plain_objects(value: Any) -> Any:
    """The same content, in objects whose unpickling is the least that making them can cost."""
    if isinstance(value, pywire.Message):
        plain = _Plain()
        for field, held in held_fields(value):
            setattr(plain, field.attribute, _plain_objects(held))
        return plain
    if isinstance(value, dict):
        return {key: _plain_objects(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain_objects, value))
    return int(value) if isinstance(value, pywire.Enum) else value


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
