"""google/protobuf/descriptor.proto: a file and its declarations."""

from __future__ import annotations

from pywire import (
    BOOL,
    INT32,
    STRING,
    Enum,
    Message,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.google.descriptor_features import Edition
from pywire.schemas.google.descriptor_options import (
    EnumOptions,
    EnumValueOptions,
    ExtensionRangeOptions,
    FieldOptions,
    FileOptions,
    MessageOptions,
    MethodOptions,
    OneofOptions,
    ServiceOptions,
)


class SymbolVisibility(Enum, name="google.protobuf.SymbolVisibility", closed=True):
    """Whether a type is marked `local` or `export`."""

    VISIBILITY_UNSET = 0
    VISIBILITY_LOCAL = 1
    VISIBILITY_EXPORT = 2


@dataclass(kw_only=True)
class FieldDescriptorProto(Message, name="google.protobuf.FieldDescriptorProto"):
    """A field or an extension."""

    class Type(Enum, name="google.protobuf.FieldDescriptorProto.Type", closed=True):
        """The fifteen scalars, and the three kinds of named type."""

        TYPE_DOUBLE = 1
        TYPE_FLOAT = 2
        TYPE_INT64 = 3
        TYPE_UINT64 = 4
        TYPE_INT32 = 5
        TYPE_FIXED64 = 6
        TYPE_FIXED32 = 7
        TYPE_BOOL = 8
        TYPE_STRING = 9
        TYPE_GROUP = 10
        TYPE_MESSAGE = 11
        TYPE_BYTES = 12
        TYPE_UINT32 = 13
        TYPE_ENUM = 14
        TYPE_SFIXED32 = 15
        TYPE_SFIXED64 = 16
        TYPE_SINT32 = 17
        TYPE_SINT64 = 18

    class Label(Enum, name="google.protobuf.FieldDescriptorProto.Label", closed=True):
        """How many values a field holds."""

        LABEL_OPTIONAL = 1
        LABEL_REPEATED = 3
        LABEL_REQUIRED = 2

    name: str | None = optional(1, STRING, validate_utf8=False)
    number: int | None = optional(3, INT32)
    label: Label | None = optional(4, Label)
    type: Type | None = optional(5, Type)
    type_name: str | None = optional(6, STRING, validate_utf8=False)
    extendee: str | None = optional(2, STRING, validate_utf8=False)
    default_value: str | None = optional(7, STRING, validate_utf8=False)
    oneof_index: int | None = optional(9, INT32)
    json_name: str | None = optional(10, STRING, validate_utf8=False)
    options: FieldOptions | None = optional(8, FieldOptions)
    proto3_optional: bool | None = optional(17, BOOL)


@dataclass(kw_only=True)
class OneofDescriptorProto(Message, name="google.protobuf.OneofDescriptorProto"):
    """A oneof. Its members refer to it by index."""

    name: str | None = optional(1, STRING, validate_utf8=False)
    options: OneofOptions | None = optional(2, OneofOptions)


@dataclass(kw_only=True)
class EnumValueDescriptorProto(Message, name="google.protobuf.EnumValueDescriptorProto"):
    """A member of an enum."""

    name: str | None = optional(1, STRING, validate_utf8=False)
    number: int | None = optional(2, INT32)
    options: EnumValueOptions | None = optional(3, EnumValueOptions)


@dataclass(kw_only=True)
class EnumDescriptorProto(Message, name="google.protobuf.EnumDescriptorProto"):
    """An enum type."""

    @dataclass(kw_only=True)
    class EnumReservedRange(Message, name="google.protobuf.EnumDescriptorProto.EnumReservedRange"):
        """Numbers that no member may have, from `start` to `end` inclusive."""

        start: int | None = optional(1, INT32)
        end: int | None = optional(2, INT32)

    name: str | None = optional(1, STRING, validate_utf8=False)
    value: list[EnumValueDescriptorProto] = repeated(2, EnumValueDescriptorProto)
    options: EnumOptions | None = optional(3, EnumOptions)
    reserved_range: list[EnumReservedRange] = repeated(4, EnumReservedRange)
    reserved_name: list[str] = repeated(5, STRING, validate_utf8=False)
    visibility: SymbolVisibility | None = optional(6, SymbolVisibility)


@dataclass(kw_only=True)
class DescriptorProto(Message, name="google.protobuf.DescriptorProto"):
    """A message type."""

    @dataclass(kw_only=True)
    class ExtensionRange(Message, name="google.protobuf.DescriptorProto.ExtensionRange"):
        """Numbers set aside for extensions, from `start` up to but not including `end`."""

        start: int | None = optional(1, INT32)
        end: int | None = optional(2, INT32)
        options: ExtensionRangeOptions | None = optional(3, ExtensionRangeOptions)

    @dataclass(kw_only=True)
    class ReservedRange(Message, name="google.protobuf.DescriptorProto.ReservedRange"):
        """Numbers that no field may have, from `start` up to but not including `end`."""

        start: int | None = optional(1, INT32)
        end: int | None = optional(2, INT32)

    name: str | None = optional(1, STRING, validate_utf8=False)
    field: list[FieldDescriptorProto] = repeated(2, FieldDescriptorProto)
    extension: list[FieldDescriptorProto] = repeated(6, FieldDescriptorProto)
    nested_type: list[DescriptorProto] = repeated(3, lambda: DescriptorProto)
    enum_type: list[EnumDescriptorProto] = repeated(4, EnumDescriptorProto)
    extension_range: list[ExtensionRange] = repeated(5, ExtensionRange)
    oneof_decl: list[OneofDescriptorProto] = repeated(8, OneofDescriptorProto)
    options: MessageOptions | None = optional(7, MessageOptions)
    reserved_range: list[ReservedRange] = repeated(9, ReservedRange)
    reserved_name: list[str] = repeated(10, STRING, validate_utf8=False)
    visibility: SymbolVisibility | None = optional(11, SymbolVisibility)


@dataclass(kw_only=True)
class MethodDescriptorProto(Message, name="google.protobuf.MethodDescriptorProto"):
    """An `rpc` of a service."""

    name: str | None = optional(1, STRING, validate_utf8=False)
    input_type: str | None = optional(2, STRING, validate_utf8=False)
    output_type: str | None = optional(3, STRING, validate_utf8=False)
    options: MethodOptions | None = optional(4, MethodOptions)
    client_streaming: bool | None = optional(5, BOOL)
    server_streaming: bool | None = optional(6, BOOL)


@dataclass(kw_only=True)
class ServiceDescriptorProto(
    Message, name="google.protobuf.ServiceDescriptorProto", reserved=[4, "stream"]
):
    """A service."""

    name: str | None = optional(1, STRING, validate_utf8=False)
    method: list[MethodDescriptorProto] = repeated(2, MethodDescriptorProto)
    options: ServiceOptions | None = optional(3, ServiceOptions)


@dataclass(kw_only=True)
class SourceCodeInfo(Message, name="google.protobuf.SourceCodeInfo"):
    """The positions of a descriptor's declarations in the `.proto` file."""

    @dataclass(kw_only=True)
    class Location(Message, name="google.protobuf.SourceCodeInfo.Location"):
        """The position of one declaration or part of one, and the comments around it."""

        path: list[int] = repeated(1, INT32)
        span: list[int] = repeated(2, INT32)
        leading_comments: str | None = optional(3, STRING, validate_utf8=False)
        trailing_comments: str | None = optional(4, STRING, validate_utf8=False)
        leading_detached_comments: list[str] = repeated(6, STRING, validate_utf8=False)

    location: list[Location] = repeated(1, Location)


@dataclass(kw_only=True)
class GeneratedCodeInfo(Message, name="google.protobuf.GeneratedCodeInfo"):
    """The positions of a descriptor's declarations in generated code."""

    @dataclass(kw_only=True)
    class Annotation(Message, name="google.protobuf.GeneratedCodeInfo.Annotation"):
        """A range of generated code, and the declaration that it was generated from."""

        class Semantic(
            Enum, name="google.protobuf.GeneratedCodeInfo.Annotation.Semantic", closed=True
        ):
            """Whether the generated code sets the declared field, or gives an alias of it."""

            NONE = 0
            SET = 1
            ALIAS = 2

        path: list[int] = repeated(1, INT32)
        source_file: str | None = optional(2, STRING, validate_utf8=False)
        begin: int | None = optional(3, INT32)
        end: int | None = optional(4, INT32)
        semantic: Semantic | None = optional(5, Semantic)

    annotation: list[Annotation] = repeated(1, Annotation)


@dataclass(kw_only=True)
class FileDescriptorProto(Message, name="google.protobuf.FileDescriptorProto"):
    """One `.proto` file."""

    name: str | None = optional(1, STRING, validate_utf8=False)
    package: str | None = optional(2, STRING, validate_utf8=False)
    dependency: list[str] = repeated(3, STRING, validate_utf8=False)
    public_dependency: list[int] = repeated(10, INT32, packed=False)
    weak_dependency: list[int] = repeated(11, INT32, packed=False)
    option_dependency: list[str] = repeated(15, STRING, validate_utf8=False)
    message_type: list[DescriptorProto] = repeated(4, DescriptorProto)
    enum_type: list[EnumDescriptorProto] = repeated(5, EnumDescriptorProto)
    service: list[ServiceDescriptorProto] = repeated(6, ServiceDescriptorProto)
    extension: list[FieldDescriptorProto] = repeated(7, FieldDescriptorProto)
    options: FileOptions | None = optional(8, FileOptions)
    source_code_info: SourceCodeInfo | None = optional(9, SourceCodeInfo)
    syntax: str | None = optional(12, STRING, validate_utf8=False)
    edition: Edition | None = optional(14, Edition)


@dataclass(kw_only=True)
class FileDescriptorSet(Message, name="google.protobuf.FileDescriptorSet"):
    """What `protoc --descriptor_set_out` writes."""

    file: list[FileDescriptorProto] = repeated(1, FileDescriptorProto)
