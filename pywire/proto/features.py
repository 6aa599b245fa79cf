"""Features: the behaviours that an edition chooses, and that a declaration passes to those in it.

proto2 and proto3 are treated as editions whose defaults cannot be overridden.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from pywire.errors import shown, suggestion
from pywire.proto.tree import EDITION_2023, EDITION_2024, EDITIONS, PROTO2, PROTO3, File, Node

Features: TypeAlias = Mapping[str, str]

PREFIX = "features."


class _Feature(NamedTuple):
    values: str
    targets: str | None
    """The kinds of declaration that may set it besides a file, or `None` for all kinds."""
    since: str = EDITION_2023


_FEATURES = {
    "field_presence": _Feature("EXPLICIT IMPLICIT LEGACY_REQUIRED", "field"),
    "enum_type": _Feature("OPEN CLOSED", "enum"),
    "repeated_field_encoding": _Feature("PACKED EXPANDED", "field"),
    "utf8_validation": _Feature("VERIFY NONE", "field"),
    "message_encoding": _Feature("LENGTH_PREFIXED DELIMITED", "field"),
    "json_format": _Feature("ALLOW LEGACY_BEST_EFFORT", "message enum"),
    "enforce_naming_style": _Feature("STYLE2024 STYLE_LEGACY", None, EDITION_2024),
    "default_symbol_visibility": _Feature(
        "EXPORT_ALL EXPORT_TOP_LEVEL LOCAL_ALL STRICT", "", EDITION_2024
    ),
}

RUN_TIME_FEATURES = [name for name, feature in _FEATURES.items() if feature.since == EDITION_2023]
"""Those that a descriptor set keeps. The rest only restrict how source is written."""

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


def resolve_features(file: File, node: Node, inherited: Features) -> Features:
    """The features of `node`: those of its parent, overridden by its own."""
    features = inherited
    for option, (value, at) in node.options.items():
        if option.startswith(PREFIX):
            name = option.removeprefix(PREFIX)
            if fault := _fault(file, node, name, value):
                raise file.error(fault, at)
            features = {**features, name: value}
    return features


def _fault(file: File, node: Node, name: str, value: str) -> str | None:
    if file.edition not in EDITIONS:
        return f"features need an edition, but the file is {file.edition}"
    if name not in _FEATURES:
        return f"there is no feature {shown(name)}{suggestion(name, list(_FEATURES))}"
    values, targets, since = _FEATURES[name]
    if file.edition < since:
        return f"the feature {name} needs edition {since}"
    if node is not file and targets is not None and node.kind not in targets.split():
        return f"the feature {name} does not apply to the {node.kind} {node.name}"
    if value not in values.split():
        return f"expected {' or '.join(values.split())} for {name}, found {shown(value)}"
    if node is file and value == "LEGACY_REQUIRED":
        return "LEGACY_REQUIRED can be set only on a field"
    return None
