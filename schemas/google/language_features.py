"""The features and options that google/protobuf declares for single languages, and for JSON."""

from __future__ import annotations

from pywire import (
    BOOL,
    STRING,
    Enum,
    Message,
    optional,
)
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class CppFeatures(Message, name="pb.CppFeatures"):
    """The features of the C++ generator, set as `features.(pb.cpp)`."""

    class StringType(Enum, name="pb.CppFeatures.StringType", closed=True):
        """The type that a string's accessors use."""

        STRING_TYPE_UNKNOWN = 0
        VIEW = 1
        CORD = 2
        STRING = 3

    class RepeatedType(Enum, name="pb.CppFeatures.RepeatedType", closed=True):
        """The type that a list's accessors use."""

        REPEATED_TYPE_UNKNOWN = 0
        LEGACY = 1
        PROXY = 2

    legacy_closed_enum: bool | None = optional(1, BOOL)
    string_type: StringType | None = optional(2, StringType)
    enum_name_uses_string_view: bool | None = optional(3, BOOL)
    repeated_type: RepeatedType | None = optional(4, RepeatedType)


@dataclass(kw_only=True)
class JavaFeatures(Message, name="pb.JavaFeatures", reserved=[6]):
    """The features of the Java generator, set as `features.(pb.java)`."""

    class Utf8Validation(Enum, name="pb.JavaFeatures.Utf8Validation", closed=True):
        """Whether Java checks strings that other languages do not."""

        UTF8_VALIDATION_UNKNOWN = 0
        DEFAULT = 1
        VERIFY = 2

    @dataclass(kw_only=True)
    class NestInFileClassFeature(
        Message, name="pb.JavaFeatures.NestInFileClassFeature", reserved=[range(1, 2**29)]
    ):
        """A message with no fields, which exists only to hold the enum inside it."""

        class NestInFileClass(
            Enum, name="pb.JavaFeatures.NestInFileClassFeature.NestInFileClass", closed=True
        ):
            """Whether a generated class is nested in the class for its file."""

            NEST_IN_FILE_CLASS_UNKNOWN = 0
            NO = 1
            YES = 2
            LEGACY = 3

    legacy_closed_enum: bool | None = optional(1, BOOL)
    utf8_validation: Utf8Validation | None = optional(2, Utf8Validation)
    large_enum: bool | None = optional(3, BOOL)
    use_old_outer_classname_default: bool | None = optional(4, BOOL)
    nest_in_file_class: NestInFileClassFeature.NestInFileClass | None = optional(
        5, NestInFileClassFeature.NestInFileClass
    )


@dataclass(kw_only=True)
class GoFeatures(Message, name="pb.GoFeatures"):
    """The features of the Go generator, set as `features.(pb.go)`."""

    class APILevel(Enum, name="pb.GoFeatures.APILevel", closed=True):
        """Whether fields are reached directly or by accessors."""

        API_LEVEL_UNSPECIFIED = 0
        API_OPEN = 1
        API_HYBRID = 2
        API_OPAQUE = 3

    class StripEnumPrefix(Enum, name="pb.GoFeatures.StripEnumPrefix", closed=True):
        """Whether constants repeat the name of their enum."""

        STRIP_ENUM_PREFIX_UNSPECIFIED = 0
        STRIP_ENUM_PREFIX_KEEP = 1
        STRIP_ENUM_PREFIX_GENERATE_BOTH = 2
        STRIP_ENUM_PREFIX_STRIP = 3

    @dataclass(kw_only=True)
    class OptimizeModeFeature(Message, name="pb.GoFeatures.OptimizeModeFeature"):
        """A message with no fields, which exists only to hold the enum inside it."""

        class OptimizeMode(
            Enum, name="pb.GoFeatures.OptimizeModeFeature.OptimizeMode", closed=True
        ):
            """Whether generated code should be fast or small."""

            OPTIMIZE_MODE_UNSPECIFIED = 0
            SPEED = 1
            CODE_SIZE = 2

    legacy_unmarshal_json_enum: bool | None = optional(1, BOOL)
    api_level: APILevel | None = optional(2, APILevel)
    strip_enum_prefix: StripEnumPrefix | None = optional(3, StripEnumPrefix)
    optimize_mode: OptimizeModeFeature.OptimizeMode | None = optional(
        4, OptimizeModeFeature.OptimizeMode
    )


@dataclass(kw_only=True)
class CSharpFeatures(Message, name="pb.CSharpFeatures"):
    """The features of the C# generator, set as `features.(pb.csharp)`."""

    nullable_reference_types: bool | None = optional(1, BOOL)


@dataclass(kw_only=True)
class CppFileOptions(Message, name="pb.file.CppFileOptions"):
    """The options of the C++ generator, set on a file as `(pb.file.cpp)`."""

    namespace: str | None = optional(1, STRING, validate_utf8=False)


@dataclass(kw_only=True)
class JsonEnumValueOptions(Message, name="pb.enumvalue.JsonEnumValueOptions"):
    """The name of an enum member in JSON, set as `(pb.enumvalue.json)`."""

    string: str | None = optional(1, STRING, validate_utf8=False)
