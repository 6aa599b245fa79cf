"""The two public ways to load a schema: `load_proto` and `load_descriptor_set`."""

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
    """Return a Registry with the classes and services of `.proto` files and their imports.

    Each of `paths` is a file, a folder that stands for all `.proto` files below it, or a list of
    files and folders. A path may be relative to an `include` folder. Imports are looked for in the
    `include` folders. If there are none, imports are looked for in the working directory and then
    beside the importing file. A path from `importlib.resources` works too, even inside a zip.
    """
    tree = FileTree()
    named = [path for each in paths for path in _path_list(each, tree)]
    graph, roots = read_proto_files(named, _path_list(include, tree), tree)
    texts = [(file.name, file.imports, file.source and file.source.file_text) for file in graph]
    return registry_of(graph, roots, ascii(texts).encode())


def load_descriptor_set(
    path_or_bytes: _PathOrResource | bytes | bytearray | memoryview | Any,
) -> LoadedRegistry:
    """Return a Registry with the classes and services of a FileDescriptorSet.

    `protoc --include_imports -o FILE` writes such a set. Pass the path of the file, its bytes, or
    the set as a message of pywire's or of Google's package. You can also pass the `DESCRIPTOR` of a
    module that protoc generated.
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
    if isinstance(paths, (str, bytes)) or not isinstance(paths, Iterable):
        paths = [paths]
    return [_path_of(path, tree) for path in paths]


def _path_of(given: object, tree: FileTree) -> str:
    if isinstance(given, (str, os.PathLike)):
        return os.fspath(given)
    if isinstance(given, Resource):
        return tree.mount(given)
    raise SchemaError(f"expected a path, found {shown(given)}")
