"""Reads the files of a descriptor set, which is the compiled form of some `.proto` files."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Any

from pywire.binary.reader import decode
from pywire.errors import DecodeError, SchemaError, shown
from pywire.proto.linking.features import EDITIONS, PROTO2, PROTO3, edition_number
from pywire.proto.linking.import_order import ImportGraph, follow_imports
from pywire.proto.loading.bundled_descriptors import bundled_file
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.proto.parsing.parsed_file import File
from pywire.schemas.google.descriptor import FileDescriptorProto, FileDescriptorSet
from pywire.wire import WireType, encode_field


def read_descriptors(
    data: bytes, origin: str, root_names: Iterable[str] | None = None
) -> tuple[ImportGraph, list[File]]:
    """Decode a FileDescriptorSet, and return its import graph and its root files.

    `root_names` names the roots. By default, every file of the set is a root. `origin` is the path
    that errors show. The set may leave out imported files that are bundled with pywire.
    """
    files: dict[str, File] = {}
    for descriptor in _decode_set(data, origin):
        file = File(descriptor, _edition(descriptor))
        first = files.setdefault(file.name, file)
        # Two descriptor sets can be concatenated into one. A file that both import then comes
        # twice, which is allowed if the copies differ only in comments and source positions.
        if first is not file and _differ(first.descriptor, descriptor):
            raise SchemaError(f"two different files are both named {shown(file.name)}", origin)
    for file in files.values():
        _check_imports(file, files)

    def find(_: object, name: str) -> File:
        return files.get(name) or bundled_file(name)

    roots = [find(None, name) for name in (files if root_names is None else root_names)]
    return follow_imports(roots, find), roots


def set_from_google_file(google_file: Any) -> bytes:
    """Return an encoded descriptor set for one of Google's `FileDescriptor`s and its imports."""
    files, names = [google_file], {google_file.name}
    for file in files:
        files += (each for each in file.dependencies if each.name not in names)
        names.update(each.name for each in file.dependencies)
    return b"".join(encode_field(1, WireType.LEN, file.serialized_pb) for file in files)


def _decode_set(data: bytes, origin: str) -> list[FileDescriptorProto]:
    expected = "expected a binary FileDescriptorSet"
    try:
        files = decode(FileDescriptorSet, data).file
    except DecodeError as error:
        raise SchemaError(f"{expected}, but at {error}", origin) from None
    if not all(file.name for file in files) or (data and not files):
        raise SchemaError(f"{expected}, found a message of another type", origin)
    return files


def _differ(first: FileDescriptorProto, second: FileDescriptorProto) -> bool:
    """Whether two descriptors differ in more than their comments and source positions."""
    first = dataclasses.replace(first, source_code_info=None)
    second = dataclasses.replace(second, source_code_info=None)
    return first != second


def _edition(descriptor: FileDescriptorProto) -> str:
    """Return "proto2", "proto3" or the file's edition, such as "2023". Raise if it is unknown."""
    syntax = descriptor.syntax or PROTO2
    if syntax in (PROTO2, PROTO3):
        return syntax
    for edition in EDITIONS:
        if syntax == "editions" and descriptor.edition == edition_number(edition):
            return edition
    found = descriptor.edition.name if descriptor.edition else shown(syntax)
    expected = f"proto2, proto3 or one of the editions {', '.join(EDITIONS)}"
    raise SchemaError(f"expected {expected}, found {found}", descriptor.name or "")


def _check_imports(file: File, files: dict[str, File]) -> None:
    """Raise `SchemaError` if an import is missing, but drop any missing `import option`."""
    descriptor = file.descriptor
    for name in descriptor.dependency:
        if name not in files and name not in BUNDLED_FILES:
            reason = f"the import {shown(name)} is not in the set; give protoc --include_imports"
            raise file.import_error(reason, name)
    if not all(0 <= index < len(descriptor.dependency) for index in descriptor.public_dependency):
        raise file.error("a public import is not among its imports", descriptor)
    # `import option` imports a file only for the custom options that it declares. A set taken from
    # generated code may lack such a file. The values of those options then stay unknown fields.
    descriptor.option_dependency = [
        name for name in descriptor.option_dependency if name in files or name in BUNDLED_FILES
    ]
