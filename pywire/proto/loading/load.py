"""`load_proto` and `load_descriptor_set`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

from pywire.binary.writer import encode
from pywire.errors import SchemaError, shown
from pywire.model.message import Message
from pywire.proto.loading.descriptor_sets import read_descriptors, set_from_google_file
from pywire.proto.loading.proto_files import read_proto_files
from pywire.proto.loading.resources import FileTree, Resource
from pywire.proto.registry import LoadedRegistry, registry_of

_PathOrResource: TypeAlias = str | os.PathLike[str] | Resource
_OneOrMorePaths: TypeAlias = _PathOrResource | Iterable[_PathOrResource]


def load_proto(*paths: _OneOrMorePaths, include: _OneOrMorePaths = ()) -> LoadedRegistry:
    """The classes and services of `.proto` files, and of all that they import.

    Each of `paths` is a file, a folder that stands for all `.proto` files below it, or a list of
    those. It may be relative to an `include` folder. Imports are looked for in the `include`
    folders or, if there are none, in the working directory and then beside the file. A path from
    `importlib.resources` works too, even inside a zip.
    """
    tree = FileTree()
    named = [path for each in paths for path in _path_list(each, tree)]
    graph, roots = read_proto_files(named, _path_list(include, tree), tree)
    texts = [(file.name, file.imports, file.source and file.source.source) for file in graph]
    return registry_of(graph, roots, ascii(texts).encode())


def load_descriptor_set(
    path_or_bytes: _PathOrResource | bytes | bytearray | memoryview | Any,
) -> LoadedRegistry:
    """The classes and services of a FileDescriptorSet, as `protoc --include_imports -o` writes it.

    The set is a file, its bytes, or a message of pywire's or Google's. In its place, this takes the
    `DESCRIPTOR` of a module that protoc generated.
    """
    given: Any = path_or_bytes
    origin, root_names = "", None
    if isinstance(given, (str, os.PathLike, Resource)):
        tree = FileTree()
        origin = _path_of(given, tree)
        data = tree.read(origin)
    elif isinstance(given, (bytes, bytearray, memoryview)):
        data = bytes(given)
    elif type(given).__name__ == "FileDescriptorSet":
        data = encode(given) if isinstance(given, Message) else given.SerializeToString()
    elif hasattr(given, "serialized_pb"):
        data, root_names = set_from_google_file(given), [given.name]
    else:
        expected = "a FileDescriptorSet, its path, its bytes, or the DESCRIPTOR of a _pb2 module"
        raise SchemaError(f"expected {expected}, found {shown(given)}")
    return registry_of(*read_descriptors(data, origin, root_names), data)


def _path_list(paths: Any, tree: FileTree) -> list[str]:
    is_one = isinstance(paths, (str, bytes)) or not isinstance(paths, Iterable)
    return [_path_of(path, tree) for path in ([paths] if is_one else paths)]


def _path_of(given: object, tree: FileTree) -> str:
    if isinstance(given, (str, os.PathLike)):
        return os.fspath(given)
    if isinstance(given, Resource):
        return tree.mount(given)
    raise SchemaError(f"expected a path, found {shown(given)}")
