"""The files of google/protobuf, described from the bundled classes, not read from disk."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from pywire.model.enums import EnumMeta, EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message, MessageMeta
from pywire.model.schema import Schema, full_name
from pywire.proto import tree
from pywire.schemas import google
from pywire.wire import MAX_FIELD_NUMBER


class _Contents(NamedTuple):
    types: str
    imports: str = ""
    edition: str = tree.PROTO3
    feature_set: tuple[str, int] | None = None
    """The name and number under which the file's one type extends FeatureSet."""


_CONTENTS = {
    "any": _Contents("Any"),
    "api": _Contents("Api Method Mixin", "source_context type"),
    "duration": _Contents("Duration"),
    "empty": _Contents("Empty"),
    "field_mask": _Contents("FieldMask"),
    "source_context": _Contents("SourceContext"),
    "struct": _Contents("Struct Value NullValue ListValue"),
    "timestamp": _Contents("Timestamp"),
    "type": _Contents("Type Field Enum EnumValue Option Syntax", "any source_context"),
    "wrappers": _Contents(
        "DoubleValue FloatValue Int64Value UInt64Value Int32Value UInt32Value BoolValue "
        "StringValue BytesValue"
    ),
    "descriptor": _Contents(
        "FileDescriptorSet Edition FileDescriptorProto DescriptorProto ExtensionRangeOptions "
        "FieldDescriptorProto OneofDescriptorProto EnumDescriptorProto EnumValueDescriptorProto "
        "ServiceDescriptorProto MethodDescriptorProto FileOptions MessageOptions FieldOptions "
        "OneofOptions EnumOptions EnumValueOptions ServiceOptions MethodOptions "
        "UninterpretedOption FeatureSet FeatureSetDefaults SourceCodeInfo GeneratedCodeInfo "
        "SymbolVisibility",
        edition=tree.PROTO2,
    ),
    "compiler/plugin": _Contents(
        "Version CodeGeneratorRequest CodeGeneratorResponse", "descriptor", tree.PROTO2
    ),
    "cpp_features": _Contents("CppFeatures", "descriptor", tree.PROTO2, ("cpp", 1000)),
    "java_features": _Contents("JavaFeatures", "descriptor", tree.PROTO2, ("java", 1001)),
    "go_features": _Contents("GoFeatures", "descriptor", tree.PROTO2, ("go", 1002)),
}
_FILE_NAME = "google/protobuf/{}.proto"

BUNDLED_FILES = {_FILE_NAME.format(stem): contents for stem, contents in _CONTENTS.items()}

# A class does not record which numbers are open to extensions.
_OPTION_NUMBERS = [tree.Span(990, 998), tree.Span(1000, MAX_FIELD_NUMBER)]
_EXTENSION_NUMBERS = {
    "FeatureSet": [tree.Span(1000, 10000)],
    "FileDescriptorSet": [tree.Span(536000000, 536000000)],
    "SourceCodeInfo": [tree.Span(536000000, 536000000)],
}


def bundled_classes(name: str) -> list[type]:
    """The messages and enums of a bundled file, nested ones too."""
    classes = [getattr(google, type_name) for type_name in BUNDLED_FILES[name].types.split()]
    for cls in classes:
        classes += _nested(cls)
    return classes


@cache
def bundled_file(name: str) -> tree.File:
    """The declarations of a bundled file."""
    contents = BUNDLED_FILES[name]
    classes = [getattr(google, type_name) for type_name in contents.types.split()]
    file = tree.File(name)
    file.bundled, file.edition = True, contents.edition
    file.package = tree.Package(full_name(classes[0]).rpartition(".")[0])
    file.imports = [tree.Import(_FILE_NAME.format(stem)) for stem in contents.imports.split()]
    file.nested = [_describe_type(cls) for cls in classes]
    if contents.feature_set:
        extension = tree.Field(contents.feature_set[0])
        extension.label, extension.number = "optional", contents.feature_set[1]
        extension.type, extension.extendee = contents.types, ".google.protobuf.FeatureSet"
        file.nested.append(extension)
    return file


def _nested(cls: type) -> list[type]:
    return [value for value in vars(cls).values() if isinstance(value, (MessageMeta, EnumMeta))]


def _describe_type(cls: Any) -> tree.Node:
    if issubclass(cls, Message):
        return _describe_message(cls.__schema__)
    enum = tree.Enum(cls.__name__)
    for name, number in cls.__schema__.by_name.items():
        enum.members.append(tree.Member(name))
        enum.members[-1].number = int(number)
    return enum


def _describe_message(schema: Schema) -> tree.Message:
    message = tree.Message(schema.cls.__name__)
    oneofs = {name: tree.Oneof(name) for name in schema.oneofs}
    message.nested = [*map(_describe_type, _nested(schema.cls)), *oneofs.values()]
    message.fields = [_describe_field(field, oneofs) for field in schema.fields]
    message.reserved_names = [name for name in schema.reserved if isinstance(name, str)]
    is_options = message.name.endswith("Options")
    message.extension_numbers = _EXTENSION_NUMBERS.get(message.name, _OPTION_NUMBERS * is_options)
    return message


def _describe_field(field: Field, oneofs: dict[str, tree.Oneof]) -> tree.Field:
    node = tree.Field(field.name)
    node.number = field.number
    node.type = f".{full_name(field.type)}" if isinstance(field.type, type) else field.type.name
    node.key = field.entry[0].type.name if field.entry else ""
    node.oneof = oneofs[field.oneof] if field.oneof else None
    node.label = "repeated" if field.repeated else "required" if field.required else ""
    if field.packed:
        node.options["packed"] = tree.Option("true")
    if field.scalar and field.default not in (None, field.scalar.zero):
        node.default = field.default.name if isinstance(field.scalar, EnumSchema) else field.default
    return node
