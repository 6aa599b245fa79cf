"""`LoadedRegistry`: the classes, services and descriptors of some files, ready to be pickled.

A Registry is pickled as its descriptors and a key, which is a digest of what was read. There is one
Registry for a key for as long as it is in use. So a message arrives as the class that the receiving
process has for that schema, whichever side loaded it. Nothing here keeps a Registry alive.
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
    """The Registry of some files. `content` is what they were read from."""
    key = hashlib.sha256(ascii([root.name for root in roots]).encode() + content).digest()
    known = _in_use.get(key)
    return _in_use.setdefault(key, LoadedRegistry(graph, roots, key)) if known is None else known


def unpickle_registry(key: bytes, roots: tuple[str, ...], compressed: bytes) -> LoadedRegistry:
    """The Registry that a pickle stands for."""
    known = _in_use.get(key)
    if known is None:
        graph, files = read_descriptors(zlib.decompress(compressed), "", roots)
        known = _in_use.setdefault(key, LoadedRegistry(graph, files, key))
    return known


class LoadedRegistry(Registry):
    """What `load_proto` and `load_descriptor_set` return. Each class knows the way back here."""

    def __init__(self, graph: ImportGraph, roots: list[File], key: bytes) -> None:
        self.roots = tuple(root.name for root in roots)
        """The names of the files that were asked for, as against those that were only imported."""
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
        """A new copy of the descriptors of all files, each after those that it imports.

        It is what protoc writes with `--include_imports --include_source_info --retain_options`.
        """
        return decode(FileDescriptorSet, _encode_set(self._files))

    def file_of(self, name: str) -> str:
        """The name of the file that declares the type, service or extension with this full name."""
        return self.scopes.by_name[name].file.name

    def options_of(self, name: str) -> Any:
        """A new copy of the options of the declaration with this full name."""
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
        """As bytes, the descriptors cost little to write with every message."""
        return zlib.compress(_encode_set(file for file in self._files if not file.bundled))


def _service(service: Symbol, classes: dict[str, Any]) -> Service:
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
    """Few programs ask for the comments, so they are gathered only now."""
    if file.source is None:
        return file.descriptor
    comments = source_info(file.descriptor, file.source)
    return dataclasses.replace(file.descriptor, source_code_info=comments)
