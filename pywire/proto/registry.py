"""`LoadedRegistry`: the classes, services and descriptors that were loaded from a set of files.

Each Registry has a key, which is a hash of the content that was read. Loading the same content
again returns the same Registry, for as long as the program still refers to that Registry.

A pickle of a Registry holds the key and the descriptors. So if the receiving process has already
loaded the same schema, an unpickled message gets the class that this process already uses.
"""

from __future__ import annotations

import dataclasses
import hashlib
import weakref
import zlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.model.registry import Registry
from pywire.model.services import Method, Service
from pywire.proto.linking.import_order import ImportGraph
from pywire.proto.linking.linker import link
from pywire.proto.linking.option_values import OptionReader, options_class
from pywire.proto.linking.scopes import Scopes
from pywire.proto.linking.shared_numbers import SharedNumbers
from pywire.proto.linking.symbols import Symbol
from pywire.proto.loading.classes import ClassBuilder
from pywire.proto.loading.descriptor_sets import read_descriptors
from pywire.proto.loading.pickling import StandInModules
from pywire.proto.loading.shared_types import shared_classes
from pywire.proto.parsing.parsed_file import File
from pywire.proto.parsing.source_info import source_info
from pywire.proto.rules.enum_json_names import set_json_names
from pywire.schemas.google.descriptor import FileDescriptorProto, FileDescriptorSet

_in_use: weakref.WeakValueDictionary[bytes, LoadedRegistry] = weakref.WeakValueDictionary()


def registry_of(graph: ImportGraph, roots: list[File], content: bytes) -> LoadedRegistry:
    """Return the Registry for the files in `graph`, and build it unless it exists already.

    `roots` are the files that the user asked for. `content` is the data that the files were read
    from, and serves only to compute the key.
    """
    key = hashlib.sha256(ascii([root.name for root in roots]).encode() + content).digest()
    known = _in_use.get(key)
    if known is None:
        known = _in_use.setdefault(key, LoadedRegistry(graph, roots, key))
    return known


def unpickle_registry(key: bytes, roots: tuple[str, ...], compressed: bytes) -> LoadedRegistry:
    """Return the Registry of a pickle. Stored pickles name this function, so it must stay here."""
    known = _in_use.get(key)
    if known is None:
        graph, files = read_descriptors(zlib.decompress(compressed), "", roots)
        known = _in_use.setdefault(key, LoadedRegistry(graph, files, key))
    return known


class LoadedRegistry(Registry):
    """The Registry that `load_proto` and `load_descriptor_set` return.

    The constructor links the files and declares their classes. Each new class refers back to this
    Registry, as `cls.__schema__.registry`.
    """

    def __init__(self, graph: ImportGraph, roots: list[File], key: bytes) -> None:
        self.roots = tuple(root.name for root in roots)
        """The names of the files that the user asked for, without files that are only imported."""
        self._files, self._key = list(graph), key
        self.scopes = scopes = Scopes(graph)
        """Every declaration, by full name."""
        options = OptionReader(scopes)
        link(graph, scopes, options)
        bundled = shared_classes(scopes.symbols, set(roots))
        classes = ClassBuilder(scopes.symbols, bundled, StandInModules(self).name_for)
        services = [_service(s, classes.by_name) for s in scopes.symbols if s.kind == "service"]
        super().__init__(classes.by_name.values(), services)
        for service in services:
            service.registry = self
        for name in self.keys() - bundled.keys():
            self[name].__schema__.registry = self
        options.read_custom(self, classes.holders)
        for symbol in scopes.symbols:
            if symbol.kind == "enum" and symbol.name not in bundled:
                set_json_names(symbol, self[symbol.name])

    def descriptor_set(self) -> FileDescriptorSet:
        """Return a new copy of the descriptors of all files, with each file after its imports.

        protoc writes the same set with `--include_imports --include_source_info --retain_options`.
        """
        return decode(FileDescriptorSet, _encode_set(self._files))

    def file_of(self, name: str) -> str:
        """Return the name of the file that declares the type, service or extension `name`."""
        return self.scopes.by_name[name].file.name

    def options_of(self, name: str) -> Any:
        """Return a new copy of the options of the declaration with this full name."""
        self._shared_numbers.check(self.scopes.by_name[name])
        node = self.scopes.by_name[name].node
        bundled = options_class(node)
        cls = self.get(bundled.__schema__.name, bundled)
        return decode(cls, encode(node.options or bundled(), partial=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_registry, (self._key, self.roots, self._compressed)

    @cached_property
    def _shared_numbers(self) -> SharedNumbers:
        return SharedNumbers(self.scopes)

    @cached_property
    def _compressed(self) -> bytes:
        """The descriptors as compressed bytes, cached because every pickle includes them."""
        return zlib.compress(_encode_set(file for file in self._files if not file.bundled))


def _service(service: Symbol, classes: dict[str, Any]) -> Service:
    """Return the `Service` for a linked service. The linker put a dot before each type's name."""
    methods = [
        Method(
            method.name,
            classes[method.input_type[1:]],
            classes[method.output_type[1:]],
            client_streaming=bool(method.client_streaming),
            server_streaming=bool(method.server_streaming),
        )
        for method in service.node.method
    ]
    return Service(service.name, methods)


def _encode_set(files: Iterable[File]) -> bytes:
    return encode(FileDescriptorSet(file=[_with_comments(file) for file in files]))


def _with_comments(file: File) -> FileDescriptorProto:
    """Return the descriptor of `file`, with the comments and positions from the file's text.

    Few programs ask for comments, so loading does not collect them.
    """
    if file.source is None:
        return file.descriptor
    comments = source_info(file.descriptor, file.source)
    return dataclasses.replace(file.descriptor, source_code_info=comments)
