"""`to_descriptor_set`."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from itertools import count

from pywire.binary.writer import encode
from pywire.errors import SchemaError
from pywire.model.schema import Schema
from pywire.proto.bundled import bundled_file, bundled_file_of
from pywire.proto.export.arranging import arrange, mentions
from pywire.proto.export.describing import describe_file
from pywire.proto.export.dialects import Declaration, Extension
from pywire.proto.export.docstrings import AttributeDocstrings
from pywire.proto.export.gathering import gather
from pywire.proto.loading import load_descriptor_set
from pywire.schemas.google import FileDescriptorProto, FileDescriptorSet


def to_descriptor_set(*classes: type) -> FileDescriptorSet:
    """The files that declare these message and enum classes and all that they lead to."""
    files: dict[str, FileDescriptorProto] = {}
    homes: dict[str, str] = {}
    own: dict[str, Declaration] = {}

    def add_bundled(name: str) -> None:
        if name not in files:
            for each in bundled_file(name).imports:
                add_bundled(each)
            files[name] = copy.deepcopy(bundled_file(name).descriptor)

    for cls in gather(classes):
        schema = cls.__schema__
        if home := bundled_file_of(cls):
            homes[schema.name] = home
            add_bundled(home)
            continue
        if own.setdefault(schema.name, cls.__schema__) is not cls.__schema__:
            raise SchemaError(f"two classes are both named {schema.name}")
        for field in schema.fields if isinstance(schema, Schema) else ():
            if field.extension:
                own[field.extension] = Extension(field.extension, field, field.owner.__schema__)
    docstrings = AttributeDocstrings()
    for package, declarations in arrange(own):
        name = _file_name(package, files)
        files[name] = describe_file(name, declarations, docstrings=docstrings)
        homes |= {each.name: name for each in declarations}
        imported = {homes[used] for each in declarations for used in mentions(each)}
        files[name].dependency = sorted(imported - {name})
    made = FileDescriptorSet(file=list(files.values()))
    load_descriptor_set(encode(made))
    return made


def _file_name(package: str, taken: Iterable[str]) -> str:
    stem = package.replace(".", "/") or "messages"
    names = (f"{stem}.proto" if n == 1 else f"{stem}_{n}.proto" for n in count(1))
    return next(name for name in names if name not in taken)
