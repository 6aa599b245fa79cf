"""google/protobuf/compiler/plugin.proto"""

from __future__ import annotations

from pywire import (
    INT32,
    STRING,
    UINT64,
    Enum,
    Message,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.google.descriptor import FileDescriptorProto, GeneratedCodeInfo


@dataclass(kw_only=True)
class Version(Message, name="google.protobuf.compiler.Version"):
    """A release of protoc."""

    major: int | None = optional(1, INT32)
    minor: int | None = optional(2, INT32)
    patch: int | None = optional(3, INT32)
    suffix: str | None = optional(4, STRING, validate_utf8=False)


@dataclass(kw_only=True)
class CodeGeneratorRequest(Message, name="google.protobuf.compiler.CodeGeneratorRequest"):
    """What protoc sends to a plugin."""

    file_to_generate: list[str] = repeated(1, STRING, validate_utf8=False)
    parameter: str | None = optional(2, STRING, validate_utf8=False)
    proto_file: list[FileDescriptorProto] = repeated(15, FileDescriptorProto)
    source_file_descriptors: list[FileDescriptorProto] = repeated(17, FileDescriptorProto)
    compiler_version: Version | None = optional(3, Version)


@dataclass(kw_only=True)
class CodeGeneratorResponse(Message, name="google.protobuf.compiler.CodeGeneratorResponse"):
    """What a plugin sends back to protoc."""

    class Feature(Enum, name="google.protobuf.compiler.CodeGeneratorResponse.Feature", closed=True):
        """The bits of `supported_features`."""

        FEATURE_NONE = 0
        FEATURE_PROTO3_OPTIONAL = 1
        FEATURE_SUPPORTS_EDITIONS = 2

    @dataclass(kw_only=True)
    class File(Message, name="google.protobuf.compiler.CodeGeneratorResponse.File"):
        """An output file, or text to insert into one."""

        name: str | None = optional(1, STRING, validate_utf8=False)
        insertion_point: str | None = optional(2, STRING, validate_utf8=False)
        content: str | None = optional(15, STRING, validate_utf8=False)
        generated_code_info: GeneratedCodeInfo | None = optional(16, GeneratedCodeInfo)

    error: str | None = optional(1, STRING, validate_utf8=False)
    supported_features: int | None = optional(2, UINT64)
    minimum_edition: int | None = optional(3, INT32)
    maximum_edition: int | None = optional(4, INT32)
    file: list[File] = repeated(15, File)
