"""The files of a descriptor set, as the declarations that their source would have given."""

from __future__ import annotations

from typing import Any

from pywire.binary.reader import decode
from pywire.errors import DecodeError, SchemaError, shown
from pywire.model.fields import camel_case
from pywire.proto import tree
from pywire.proto.bundled import BUNDLED_FILES, bundled_file
from pywire.proto.features import PREFIX, RUN_TIME_FEATURES
from pywire.proto.options import parse_default
from pywire.proto.tokens import Tokens
from pywire.schemas.google.descriptor import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)
from pywire.schemas.google.descriptor_features import Edition

_Label, _Type = FieldDescriptorProto.Label, FieldDescriptorProto.Type

_FLAGS = (
    "packed",
    "allow_alias",
    "message_set_wire_format",
    "deprecated_legacy_json_field_conflicts",
)


class DescriptorFiles:
    """The files in the bytes of a FileDescriptorSet. `origin` is where those came from."""

    def __init__(self, data: bytes | bytearray | memoryview, origin: str) -> None:
        self._by_name: dict[str, tree.File] = {}
        seen: dict[str, FileDescriptorProto] = {}
        for descriptor in _decode_set(data, origin):
            name = descriptor.name or ""
            descriptor.source_code_info = None
            # Sets that were joined end to end hold their common imports twice.
            if seen.setdefault(name, descriptor) is descriptor:
                well_known = name in BUNDLED_FILES and BUNDLED_FILES[name].edition == tree.PROTO3
                self._by_name[name] = bundled_file(name) if well_known else _file(descriptor)
            elif seen[name] != descriptor:
                raise SchemaError(f"two different files are both named {shown(name)}", origin)
        self.roots = list(self._by_name.values())

    def find(self, importer: tree.File, statement: tree.Import) -> tree.File:
        """The file that an import means."""
        name = statement.name
        if name in self._by_name:
            return self._by_name[name]
        if name in BUNDLED_FILES:
            return bundled_file(name)
        reason = f"the import {shown(name)} is not in the set; give protoc --include_imports"
        raise importer.error(reason, statement.at)


def _decode_set(data: bytes | bytearray | memoryview, origin: str) -> list[FileDescriptorProto]:
    expected = "expected a binary FileDescriptorSet"
    try:
        files = decode(FileDescriptorSet, data).file
    except DecodeError as error:
        raise SchemaError(f"{expected}, but at {error}", origin) from None
    if not all(file.name for file in files) or (data and not files):
        raise SchemaError(f"{expected}, found a message of another type", origin)
    return files


def _file(descriptor: FileDescriptorProto) -> tree.File:
    file = tree.File(descriptor.name or "")
    file.edition = _edition(descriptor, file)
    file.package = tree.Package(descriptor.package or "")
    file.options = _options(descriptor.options)
    public = set(descriptor.public_dependency)
    for index, name in enumerate(descriptor.dependency):
        file.imports.append(tree.Import(name, "public" if index in public else ""))
    file.nested += [_message(each, file) for each in descriptor.message_type]
    file.nested += map(_enum, descriptor.enum_type)
    file.nested += [_field(each, file) for each in descriptor.extension]
    return file


def _edition(descriptor: FileDescriptorProto, file: tree.File) -> str:
    syntax = descriptor.syntax or tree.PROTO2
    if syntax in (tree.PROTO2, tree.PROTO3):
        return syntax
    if syntax == "editions" and descriptor.edition in (Edition.EDITION_2023, Edition.EDITION_2024):
        # The two differ only in rules for source, and protoc strips the features that relax those.
        return tree.EDITION_2023
    found = descriptor.edition.name if descriptor.edition else shown(syntax)
    raise file.error(f"expected proto2, proto3 or the edition 2023 or 2024, found {found}", 0)


def _options(options: Any) -> dict[str, tree.Option]:
    """What matters among the options of any kind of declaration."""
    found = {}
    for name in _FLAGS:
        if (flag := getattr(options, name, None)) is not None:
            found[name] = tree.Option("true" if flag else "false")
    for name in RUN_TIME_FEATURES if options and options.features else ():
        if (value := getattr(options.features, name)) is not None:
            found[PREFIX + name] = tree.Option(value.name)
    return found


def _enum(descriptor: EnumDescriptorProto) -> tree.Enum:
    enum = tree.Enum(descriptor.name or "")
    enum.options = _options(descriptor.options)
    enum.reserved_names = descriptor.reserved_name
    enum.reserved_numbers = [tree.Span(r.start or 0, r.end or 0) for r in descriptor.reserved_range]
    for value in descriptor.value:
        enum.members.append(tree.Member(value.name or ""))
        enum.members[-1].number = value.number or 0
    return enum


def _message(descriptor: DescriptorProto, file: tree.File) -> tree.Message:
    message = tree.Message(descriptor.name or "")
    message.options = _options(descriptor.options)
    message.reserved_names = descriptor.reserved_name
    message.reserved_numbers = _spans(descriptor.reserved_range)
    message.extension_numbers = _spans(descriptor.extension_range)
    entries = {}
    for nested in descriptor.nested_type:
        if nested.options and nested.options.map_entry:
            entries[f"{message.name}.{nested.name}"] = nested
            message.nested.append(tree.MapEntry(nested.name or ""))
        else:
            message.nested.append(_message(nested, file))
    message.nested += map(_enum, descriptor.enum_type)
    message.nested += [_field(each, file) for each in descriptor.extension]
    oneofs = [tree.Oneof(each.name or "") for each in descriptor.oneof_decl]
    message.nested += oneofs
    for each in descriptor.field:
        field = _field(each, file)
        # protoc gives each proto3 `optional` a oneof of its own, which the source does not have.
        if each.oneof_index is not None and not each.proto3_optional:
            if each.oneof_index not in range(len(oneofs)):
                raise file.error(f"the oneof of the field {shown(field.name)} does not exist", 0)
            field.oneof = oneofs[each.oneof_index]
        owner, _, name = field.type.rpartition(".")
        entry = entries.get(f"{owner.rpartition('.')[2] or message.name}.{name}")
        if entry and field.label == "repeated":
            _make_map(field, entry, file)
        message.fields.append(field)
    return message


def _spans(ranges: list[Any]) -> list[tree.Span]:
    return [tree.Span(each.start or 0, (each.end or 0) - 1) for each in ranges]


def _make_map(field: tree.Field, entry: DescriptorProto, file: tree.File) -> None:
    parts = {part.number: _field(part, file).type for part in entry.field}
    if parts.keys() != {1, 2}:
        raise file.error(f"the entries of the map {shown(field.name)} need the fields 1 and 2", 0)
    field.label, field.key, field.type = "", parts[1], parts[2]


def _field(descriptor: FieldDescriptorProto, file: tree.File) -> tree.Field:
    field = tree.Field(descriptor.name or "")
    field.options = _options(descriptor.options)
    field.number = descriptor.number or 0
    field.extendee = descriptor.extendee or ""
    field.group = descriptor.type is _Type.TYPE_GROUP
    keyword = descriptor.type.name.removeprefix("TYPE_").lower() if descriptor.type else ""
    field.type = descriptor.type_name or keyword
    if descriptor.label in (_Label.LABEL_REPEATED, _Label.LABEL_REQUIRED):
        field.label = "repeated" if descriptor.label is _Label.LABEL_REPEATED else "required"
    elif descriptor.proto3_optional:
        field.label = "optional"
    if descriptor.json_name != camel_case(field.name):
        field.json_name = descriptor.json_name
    if descriptor.default_value is not None:
        field.default = _default(descriptor.default_value, field, file)
    return field


def _default(text: str, field: tree.Field, file: tree.File) -> Any:
    """A string's default stands as it is. Any other is spelt as in source, less the quotes."""
    if field.type == "string":
        return text
    try:
        tokens = Tokens(tree.File("", f'"{text}"' if field.type == "bytes" else text))
        value = parse_default(tokens, field.type)
        if tokens.text:
            raise tokens.expected("nothing more")
    except SchemaError as error:
        raise file.error(f"the default of the field {shown(field.name)}: {error}", 0) from None
    return value
