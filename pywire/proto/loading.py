"""`load_proto` and `load_descriptor_set`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TypeAlias

from pywire.model.registry import Registry
from pywire.proto.imports import SourceFiles, follow_imports
from pywire.proto.linker import link
from pywire.proto.pickling import registry_of

_Path: TypeAlias = str | os.PathLike[str]


def load_proto(*paths: _Path, include: _Path | Iterable[_Path] = ()) -> Registry:
    """The messages and enums of `.proto` files and of all that they import.

    Imports are looked for in the `include` folders or, if there are none, in the folder of the
    named file and then the working directory. A path may itself be relative to an `include` folder.
    """
    folders = [include] if isinstance(include, (str, os.PathLike)) else include
    files = SourceFiles([os.fspath(path) for path in paths], [os.fspath(f) for f in folders])
    return registry_of(link(follow_imports(files.roots, files.find)))


def load_descriptor_set(path_or_bytes: _Path | bytes | bytearray | memoryview) -> Registry:
    """The messages and enums of a FileDescriptorSet, as `protoc --descriptor_set_out` writes it."""
    # Reading source needs neither the binary format nor the classes of descriptor.proto.
    from pywire.proto.descriptors import DescriptorFiles

    if isinstance(path_or_bytes, (str, os.PathLike)):
        with open(path_or_bytes, "rb") as source:
            files = DescriptorFiles(source.read(), os.fspath(path_or_bytes))
    else:
        files = DescriptorFiles(path_or_bytes, "")
    return registry_of(link(follow_imports(files.roots, files.find)))
