"""Features: named behaviours, such as whether lists are packed, and their default values.

A file's edition gives each feature a default. A declaration may override a feature, and the
declarations inside inherit the new value. proto2 and proto3 are treated here as editions whose
defaults cannot be overridden.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

from pywire.model.storage import held_fields
from pywire.schemas.google.descriptor_features import Edition

Features: TypeAlias = Mapping[str, str]

PROTO2, PROTO3 = "proto2", "proto3"
EDITIONS = EDITION_2023, EDITION_2024, EDITION_2026 = "2023", "2024", "2026"

DEFAULTS: dict[str, dict[str, str]] = {}
DEFAULTS[PROTO2] = {
    "field_presence": "EXPLICIT",
    "enum_type": "CLOSED",
    "repeated_field_encoding": "EXPANDED",
    "utf8_validation": "NONE",
    "message_encoding": "LENGTH_PREFIXED",
    "json_format": "LEGACY_BEST_EFFORT",
    "enforce_naming_style": "STYLE_LEGACY",
    "default_symbol_visibility": "EXPORT_ALL",
    "enforce_proto_limits": "LEGACY_NO_EXPLICIT_LIMITS",
}
DEFAULTS[PROTO3] = DEFAULTS[PROTO2] | {
    "field_presence": "IMPLICIT",
    "enum_type": "OPEN",
    "repeated_field_encoding": "PACKED",
    "utf8_validation": "VERIFY",
    "json_format": "ALLOW",
}
DEFAULTS[EDITION_2023] = DEFAULTS[PROTO3] | {"field_presence": "EXPLICIT"}
DEFAULTS[EDITION_2024] = DEFAULTS[EDITION_2023] | {
    "enforce_naming_style": "STYLE2024",
    "default_symbol_visibility": "EXPORT_TOP_LEVEL",
}
DEFAULTS[EDITION_2026] = DEFAULTS[EDITION_2024] | {
    "enforce_naming_style": "STYLE2026",
    "default_symbol_visibility": "STRICT",
    "enforce_proto_limits": "PROTO_LIMITS2026",
}


def edition_number(edition: str) -> Edition:
    """Return the enum member by which descriptors name an edition. Later editions are higher."""
    return Edition[f"EDITION_{edition.upper()}"]


def is_since(edition: str, first: str) -> bool:
    """Whether `edition` is `first` or a later one."""
    return edition_number(edition) >= edition_number(first)


def own_features(node: Any) -> dict[str, str]:
    """Return the features that `node` sets itself, as in `{"enum_type": "CLOSED"}`."""
    if node.options is None or node.options.features is None:
        return {}
    values = held_fields(node.options.features)
    return {field.name: value.name for field, value in values if value is not None}
