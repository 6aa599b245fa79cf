"""google/protobuf/descriptor.proto: the options of each kind of declaration."""

from __future__ import annotations

from pywire import (
    BOOL,
    BYTES,
    DOUBLE,
    INT32,
    INT64,
    STRING,
    UINT64,
    Enum,
    Message,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.google.descriptor_features import Edition, FeatureSet


@dataclass(kw_only=True)
class UninterpretedOption(Message, name="google.protobuf.UninterpretedOption"):
    """An option as it was parsed, before its name is looked up."""

    @dataclass(kw_only=True)
    class NamePart(Message, name="google.protobuf.UninterpretedOption.NamePart"):
        """One step of a dotted option name."""

        name_part: str | None = optional(1, STRING, required=True, validate_utf8=False)
        is_extension: bool | None = optional(2, BOOL, required=True)

    name: list[NamePart] = repeated(2, NamePart)
    identifier_value: str | None = optional(3, STRING, validate_utf8=False)
    positive_int_value: int | None = optional(4, UINT64)
    negative_int_value: int | None = optional(5, INT64)
    double_value: float | None = optional(6, DOUBLE)
    string_value: bytes | None = optional(7, BYTES)
    aggregate_value: str | None = optional(8, STRING, validate_utf8=False)


@dataclass(kw_only=True)
class FileOptions(
    Message, name="google.protobuf.FileOptions", reserved=[42, 38, "php_generic_services"]
):
    """The options of a file."""

    class OptimizeMode(Enum, name="google.protobuf.FileOptions.OptimizeMode", closed=True):
        """Whether generated code should be fast, small or for the lite runtime."""

        SPEED = 1
        CODE_SIZE = 2
        LITE_RUNTIME = 3

    java_package: str | None = optional(1, STRING, validate_utf8=False)
    java_outer_classname: str | None = optional(8, STRING, validate_utf8=False)
    java_multiple_files: bool | None = optional(10, BOOL)
    java_generate_equals_and_hash: bool | None = optional(20, BOOL)
    java_string_check_utf8: bool | None = optional(27, BOOL)
    optimize_for: OptimizeMode | None = optional(9, OptimizeMode, default=OptimizeMode.SPEED)
    go_package: str | None = optional(11, STRING, validate_utf8=False)
    cc_generic_services: bool | None = optional(16, BOOL)
    java_generic_services: bool | None = optional(17, BOOL)
    py_generic_services: bool | None = optional(18, BOOL)
    deprecated: bool | None = optional(23, BOOL)
    cc_enable_arenas: bool | None = optional(31, BOOL, default=True)
    objc_class_prefix: str | None = optional(36, STRING, validate_utf8=False)
    csharp_namespace: str | None = optional(37, STRING, validate_utf8=False)
    swift_prefix: str | None = optional(39, STRING, validate_utf8=False)
    php_class_prefix: str | None = optional(40, STRING, validate_utf8=False)
    php_namespace: str | None = optional(41, STRING, validate_utf8=False)
    php_metadata_namespace: str | None = optional(44, STRING, validate_utf8=False)
    ruby_package: str | None = optional(45, STRING, validate_utf8=False)
    features: FeatureSet | None = optional(50, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@dataclass(kw_only=True)
class MessageOptions(Message, name="google.protobuf.MessageOptions", reserved=[4, 5, 6, 8, 9]):
    """The options of a message."""

    message_set_wire_format: bool | None = optional(1, BOOL)
    no_standard_descriptor_accessor: bool | None = optional(2, BOOL)
    deprecated: bool | None = optional(3, BOOL)
    map_entry: bool | None = optional(7, BOOL)
    deprecated_legacy_json_field_conflicts: bool | None = optional(11, BOOL)
    features: FeatureSet | None = optional(12, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@dataclass(kw_only=True)
class FieldOptions(Message, name="google.protobuf.FieldOptions", reserved=[4, 18]):
    """The options of a field."""

    class CType(Enum, name="google.protobuf.FieldOptions.CType", closed=True):
        """The C++ type of a string."""

        STRING = 0
        CORD = 1
        STRING_PIECE = 2

    class JSType(Enum, name="google.protobuf.FieldOptions.JSType", closed=True):
        """The JavaScript type of a 64-bit integer."""

        JS_NORMAL = 0
        JS_STRING = 1
        JS_NUMBER = 2

    class OptionRetention(Enum, name="google.protobuf.FieldOptions.OptionRetention", closed=True):
        """Whether an option is kept in the descriptors that a program sees at run time."""

        RETENTION_UNKNOWN = 0
        RETENTION_RUNTIME = 1
        RETENTION_SOURCE = 2

    class OptionTargetType(Enum, name="google.protobuf.FieldOptions.OptionTargetType", closed=True):
        """The kinds of declaration on which an option may be set."""

        TARGET_TYPE_UNKNOWN = 0
        TARGET_TYPE_FILE = 1
        TARGET_TYPE_EXTENSION_RANGE = 2
        TARGET_TYPE_MESSAGE = 3
        TARGET_TYPE_FIELD = 4
        TARGET_TYPE_ONEOF = 5
        TARGET_TYPE_ENUM = 6
        TARGET_TYPE_ENUM_ENTRY = 7
        TARGET_TYPE_SERVICE = 8
        TARGET_TYPE_METHOD = 9

    @dataclass(kw_only=True)
    class EditionDefault(Message, name="google.protobuf.FieldOptions.EditionDefault"):
        """A feature's default from one edition on, in text format."""

        edition: Edition | None = optional(3, Edition)
        value: str | None = optional(2, STRING, validate_utf8=False)

    @dataclass(kw_only=True)
    class FeatureSupport(Message, name="google.protobuf.FieldOptions.FeatureSupport"):
        """The editions in which a feature may be set."""

        edition_introduced: Edition | None = optional(1, Edition)
        edition_deprecated: Edition | None = optional(2, Edition)
        deprecation_warning: str | None = optional(3, STRING, validate_utf8=False)
        edition_removed: Edition | None = optional(4, Edition)
        removal_error: str | None = optional(5, STRING, validate_utf8=False)

    ctype: CType | None = optional(1, CType, default=CType.STRING)
    packed: bool | None = optional(2, BOOL)
    jstype: JSType | None = optional(6, JSType, default=JSType.JS_NORMAL)
    lazy: bool | None = optional(5, BOOL)
    unverified_lazy: bool | None = optional(15, BOOL)
    deprecated: bool | None = optional(3, BOOL)
    weak: bool | None = optional(10, BOOL)
    debug_redact: bool | None = optional(16, BOOL)
    retention: OptionRetention | None = optional(17, OptionRetention)
    targets: list[OptionTargetType] = repeated(19, OptionTargetType, packed=False)
    edition_defaults: list[EditionDefault] = repeated(20, EditionDefault)
    features: FeatureSet | None = optional(21, FeatureSet)
    feature_support: FeatureSupport | None = optional(22, FeatureSupport)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@dataclass(kw_only=True)
class OneofOptions(Message, name="google.protobuf.OneofOptions"):
    """The options of a oneof."""

    features: FeatureSet | None = optional(1, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@dataclass(kw_only=True)
class ExtensionRangeOptions(Message, name="google.protobuf.ExtensionRangeOptions"):
    """The options of an `extensions` statement."""

    class VerificationState(
        Enum, name="google.protobuf.ExtensionRangeOptions.VerificationState", closed=True
    ):
        """Whether each extension in the range needs a declaration."""

        DECLARATION = 0
        UNVERIFIED = 1

    @dataclass(kw_only=True)
    class Declaration(
        Message, name="google.protobuf.ExtensionRangeOptions.Declaration", reserved=[4]
    ):
        """The name and type of the only extension that may use a number."""

        number: int | None = optional(1, INT32)
        full_name: str | None = optional(2, STRING, validate_utf8=False)
        type: str | None = optional(3, STRING, validate_utf8=False)
        reserved: bool | None = optional(5, BOOL)
        repeated: bool | None = optional(6, BOOL)

    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)
    declaration: list[Declaration] = repeated(2, Declaration)
    features: FeatureSet | None = optional(50, FeatureSet)
    verification: VerificationState | None = optional(
        3, VerificationState, default=VerificationState.UNVERIFIED
    )


@dataclass(kw_only=True)
class EnumOptions(Message, name="google.protobuf.EnumOptions", reserved=[5]):
    """The options of an enum."""

    allow_alias: bool | None = optional(2, BOOL)
    deprecated: bool | None = optional(3, BOOL)
    deprecated_legacy_json_field_conflicts: bool | None = optional(6, BOOL)
    features: FeatureSet | None = optional(7, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@dataclass(kw_only=True)
class EnumValueOptions(Message, name="google.protobuf.EnumValueOptions"):
    """The options of a member of an enum."""

    deprecated: bool | None = optional(1, BOOL)
    features: FeatureSet | None = optional(2, FeatureSet)
    debug_redact: bool | None = optional(3, BOOL)
    feature_support: FieldOptions.FeatureSupport | None = optional(4, FieldOptions.FeatureSupport)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@dataclass(kw_only=True)
class ServiceOptions(Message, name="google.protobuf.ServiceOptions"):
    """The options of a service."""

    features: FeatureSet | None = optional(34, FeatureSet)
    deprecated: bool | None = optional(33, BOOL)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@dataclass(kw_only=True)
class MethodOptions(Message, name="google.protobuf.MethodOptions"):
    """The options of an `rpc`."""

    class IdempotencyLevel(
        Enum, name="google.protobuf.MethodOptions.IdempotencyLevel", closed=True
    ):
        """Whether a call is safe to repeat."""

        IDEMPOTENCY_UNKNOWN = 0
        NO_SIDE_EFFECTS = 1
        IDEMPOTENT = 2

    deprecated: bool | None = optional(33, BOOL)
    idempotency_level: IdempotencyLevel | None = optional(
        34, IdempotencyLevel, default=IdempotencyLevel.IDEMPOTENCY_UNKNOWN
    )
    features: FeatureSet | None = optional(35, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)
