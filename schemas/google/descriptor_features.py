"""google/protobuf/descriptor.proto: editions and their features."""

from __future__ import annotations

from pywire import (
    Enum,
    Message,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass


class Edition(Enum, name="google.protobuf.Edition", closed=True):
    """The versions of the `.proto` language, from the oldest to the newest."""

    EDITION_UNKNOWN = 0
    EDITION_LEGACY = 900
    EDITION_PROTO2 = 998
    EDITION_PROTO3 = 999
    EDITION_2023 = 1000
    EDITION_2024 = 1001
    EDITION_2026 = 1002
    EDITION_UNSTABLE = 9999
    EDITION_1_TEST_ONLY = 1
    EDITION_2_TEST_ONLY = 2
    EDITION_99997_TEST_ONLY = 99997
    EDITION_99998_TEST_ONLY = 99998
    EDITION_99999_TEST_ONLY = 99999
    EDITION_MAX = 2147483647


@dataclass(kw_only=True)
class FeatureSet(Message, name="google.protobuf.FeatureSet", reserved=[999]):
    """The behaviours that an edition chooses and a file may override."""

    class FieldPresence(Enum, name="google.protobuf.FeatureSet.FieldPresence", closed=True):
        """Whether a singular field distinguishes "unset" from zero."""

        FIELD_PRESENCE_UNKNOWN = 0
        EXPLICIT = 1
        IMPLICIT = 2
        LEGACY_REQUIRED = 3

    class EnumType(Enum, name="google.protobuf.FeatureSet.EnumType", closed=True):
        """Whether an enum holds numbers that it does not name."""

        ENUM_TYPE_UNKNOWN = 0
        OPEN = 1
        CLOSED = 2

    class RepeatedFieldEncoding(
        Enum, name="google.protobuf.FeatureSet.RepeatedFieldEncoding", closed=True
    ):
        """How a list of numbers is written."""

        REPEATED_FIELD_ENCODING_UNKNOWN = 0
        PACKED = 1
        EXPANDED = 2

    class Utf8Validation(Enum, name="google.protobuf.FeatureSet.Utf8Validation", closed=True):
        """Whether a string must be valid UTF-8."""

        UTF8_VALIDATION_UNKNOWN = 0
        VERIFY = 2
        NONE = 3

    class MessageEncoding(Enum, name="google.protobuf.FeatureSet.MessageEncoding", closed=True):
        """Whether a sub-message has a length or is a group."""

        MESSAGE_ENCODING_UNKNOWN = 0
        LENGTH_PREFIXED = 1
        DELIMITED = 2

    class JsonFormat(Enum, name="google.protobuf.FeatureSet.JsonFormat", closed=True):
        """Whether JSON names must be unambiguous."""

        JSON_FORMAT_UNKNOWN = 0
        ALLOW = 1
        LEGACY_BEST_EFFORT = 2

    class EnforceNamingStyle(
        Enum, name="google.protobuf.FeatureSet.EnforceNamingStyle", closed=True
    ):
        """Which style rules, such as snake_case, names must follow."""

        ENFORCE_NAMING_STYLE_UNKNOWN = 0
        STYLE2024 = 1
        STYLE_LEGACY = 2
        STYLE2026 = 3

    @dataclass(kw_only=True)
    class VisibilityFeature(
        Message, name="google.protobuf.FeatureSet.VisibilityFeature", reserved=[range(1, 2**29)]
    ):
        """A message with no fields, which exists only to hold the enum inside it."""

        class DefaultSymbolVisibility(
            Enum,
            name="google.protobuf.FeatureSet.VisibilityFeature.DefaultSymbolVisibility",
            closed=True,
        ):
            """Whether other files may use a type that is marked neither `local` nor `export`."""

            DEFAULT_SYMBOL_VISIBILITY_UNKNOWN = 0
            EXPORT_ALL = 1
            EXPORT_TOP_LEVEL = 2
            LOCAL_ALL = 3
            STRICT = 4

    @dataclass(kw_only=True)
    class ProtoLimitsFeature(Message, name="google.protobuf.FeatureSet.ProtoLimitsFeature"):
        """A message with no fields, which exists only to hold the enum inside it."""

        class EnforceProtoLimits(
            Enum,
            name="google.protobuf.FeatureSet.ProtoLimitsFeature.EnforceProtoLimits",
            closed=True,
        ):
            """Whether there are limits on how many fields, oneofs and enum members a type has."""

            PROTO_LIMITS_UNKNOWN = 0
            LEGACY_NO_EXPLICIT_LIMITS = 1
            PROTO_LIMITS2026 = 2

    field_presence: FieldPresence | None = optional(1, FieldPresence)
    enum_type: EnumType | None = optional(2, EnumType)
    repeated_field_encoding: RepeatedFieldEncoding | None = optional(3, RepeatedFieldEncoding)
    utf8_validation: Utf8Validation | None = optional(4, Utf8Validation)
    message_encoding: MessageEncoding | None = optional(5, MessageEncoding)
    json_format: JsonFormat | None = optional(6, JsonFormat)
    enforce_naming_style: EnforceNamingStyle | None = optional(7, EnforceNamingStyle)
    default_symbol_visibility: VisibilityFeature.DefaultSymbolVisibility | None = optional(
        8, VisibilityFeature.DefaultSymbolVisibility
    )
    enforce_proto_limits: ProtoLimitsFeature.EnforceProtoLimits | None = optional(
        9, ProtoLimitsFeature.EnforceProtoLimits
    )


@dataclass(kw_only=True)
class FeatureSetDefaults(Message, name="google.protobuf.FeatureSetDefaults"):
    """The default features for a range of editions."""

    @dataclass(kw_only=True)
    class FeatureSetEditionDefault(
        Message,
        name="google.protobuf.FeatureSetDefaults.FeatureSetEditionDefault",
        reserved=[1, 2, "features"],
    ):
        """The default features from one edition on."""

        edition: Edition | None = optional(3, Edition)
        overridable_features: FeatureSet | None = optional(4, FeatureSet)
        fixed_features: FeatureSet | None = optional(5, FeatureSet)

    defaults: list[FeatureSetEditionDefault] = repeated(1, FeatureSetEditionDefault)
    minimum_edition: Edition | None = optional(4, Edition)
    maximum_edition: Edition | None = optional(5, Edition)
