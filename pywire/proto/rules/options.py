"""Checks where an option may be set: on which kinds of declaration, and in which editions.

The declaration of a custom option gives these limits in its own options, `targets` and
`feature_support`. The bundled classes do not record options, so the limits of the built-in options
are in a table here.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.storage import held_fields
from pywire.proto.linking.features import EDITIONS, edition_number
from pywire.proto.linking.scopes import Scopes
from pywire.proto.linking.symbols import Symbol, qualified
from pywire.schemas.google.descriptor_features import Edition

_2024, _2026 = Edition.EDITION_2024, Edition.EDITION_2026
_FEATURE = "google.protobuf.FeatureSet."


class _Restrictions(NamedTuple):
    """Where an option may be set, and the editions in which it was introduced and removed."""

    targets: str = ""
    """The kinds of declaration that may set the option, named as by `_target`. Empty means all."""
    introduced: Edition | None = None
    removed: Edition | None = None


_BUILT_IN = {
    _FEATURE + "field_presence": _Restrictions("file field"),
    _FEATURE + "enum_type": _Restrictions("file enum"),
    _FEATURE + "repeated_field_encoding": _Restrictions("file field"),
    _FEATURE + "utf8_validation": _Restrictions("file field"),
    _FEATURE + "message_encoding": _Restrictions("file field"),
    _FEATURE + "json_format": _Restrictions("file message enum"),
    _FEATURE + "enforce_naming_style": _Restrictions("", _2024),
    _FEATURE + "default_symbol_visibility": _Restrictions("file", _2024),
    _FEATURE + "enforce_proto_limits": _Restrictions("message field oneof enum", _2026),
    "google.protobuf.FileOptions.java_multiple_files": _Restrictions(removed=_2024),
    "google.protobuf.FileOptions.cc_enable_arenas": _Restrictions(removed=_2026),
    "google.protobuf.FieldOptions.ctype": _Restrictions(removed=_2024),
    "pb.enumvalue.json": _Restrictions("", _2026),
    "pb.file.cpp": _Restrictions("", _2026),
    "pb.CppFeatures.legacy_closed_enum": _Restrictions("file field"),
    "pb.CppFeatures.string_type": _Restrictions("file field"),
    "pb.CppFeatures.enum_name_uses_string_view": _Restrictions("file enum", _2024),
    "pb.CppFeatures.repeated_type": _Restrictions("file field", Edition.EDITION_UNSTABLE),
    "pb.CSharpFeatures.nullable_reference_types": _Restrictions("file message field", _2026),
    "pb.GoFeatures.legacy_unmarshal_json_enum": _Restrictions("file enum"),
    "pb.GoFeatures.api_level": _Restrictions("file message"),
    "pb.GoFeatures.strip_enum_prefix": _Restrictions("file enum enum_entry", _2024),
    "pb.GoFeatures.optimize_mode": _Restrictions("file message", _2024),
    "pb.JavaFeatures.legacy_closed_enum": _Restrictions("file field"),
    "pb.JavaFeatures.utf8_validation": _Restrictions("file field"),
    "pb.JavaFeatures.large_enum": _Restrictions("file enum", _2024),
    "pb.JavaFeatures.use_old_outer_classname_default": _Restrictions("file", _2024, _2024),
    "pb.JavaFeatures.nest_in_file_class": _Restrictions("message enum service", _2024),
}


def option_name(field: Field) -> str:
    """Return an option's name as a `.proto` writes it: `packed`, or `(a.b)` for an extension."""
    return f"({field.extension})" if field.extension else field.name


def check_options(symbol: Symbol, options: Message, scopes: Scopes) -> None:
    """Raise `SchemaError` if `options` has an option that the declaration `symbol` may not set."""
    if symbol.parent.is_map_entry:
        return  # A map's key and value have copies of the map's features, which are checked there.
    for option, value in held_fields(options):
        if option.name == "features" and value and symbol.file.edition not in EDITIONS:
            reason = f"features need an edition, but the file is {symbol.file.edition}"
            raise symbol.error(reason, option.name)
        for field, element in _nested_values(option, value):
            if fault := _fault(symbol, field, element, scopes):
                raise symbol.error(fault, option.name)


def _nested_values(field: Field, value: Any) -> Iterator[tuple[Field, Any]]:
    """Yield `(field, value)` for each value of `field`, and for all fields set inside those."""
    for _, element in field.elements(value):
        yield field, element
        for inner, inner_value in held_fields(element) if field.message else ():
            yield from _nested_values(inner, inner_value)


def _fault(symbol: Symbol, field: Field, value: Any, scopes: Scopes) -> str | None:
    """Return the reason why `symbol` may not set the option `field` to `value`, or `None`."""
    name = field.extension or f"{field.owner.__schema__.name}.{field.name}"
    of_option = _BUILT_IN.get(name) or _declared_restrictions(name, scopes)
    restrictions = {f"the option {option_name(field)}": of_option}
    if isinstance(field.scalar, EnumSchema):
        member = field.scalar.names.get(value, "")
        on_file = symbol.kind == "file"
        if name.startswith(_FEATURE) and (not value or (on_file and member == "LEGACY_REQUIRED")):
            return f"the feature {field.name} of this {symbol.kind} cannot be {member}"
        full_name = qualified(field.scalar.name.rpartition(".")[0], member)
        restrictions[f"the value {member}"] = _declared_restrictions(full_name, scopes)
    edition = edition_number(symbol.file.edition)
    for what, (targets, introduced, removed) in restrictions.items():
        if targets and _target(symbol.kind) not in targets.split():
            return f"{what} cannot be set on this {symbol.kind}"
        if introduced and edition < introduced:
            return f"{what} needs edition {_edition_name(introduced)}"
        if removed and edition >= removed:
            return f"{what} was removed in edition {_edition_name(removed)}"
    return None


def _declared_restrictions(name: str, scopes: Scopes) -> _Restrictions:
    """Return the restrictions that the option or enum member `name` declares for itself."""
    symbol = scopes.by_name.get(name)
    if symbol is None or symbol.node.options is None:
        return _Restrictions()
    targets = [each.name.removeprefix("TARGET_TYPE_") for each in symbol.option("targets") or ()]
    support = symbol.option("feature_support")
    editions = (support.edition_introduced, support.edition_removed) if support else ()
    return _Restrictions(" ".join(targets).lower(), *editions)


def _target(kind: str) -> str:
    """Return the name that the option `targets` has for a kind of symbol, in lower case."""
    return "enum_entry" if kind == "enum member" else kind.replace(" ", "_")


def _edition_name(edition: Edition) -> str:
    return edition.name.removeprefix("EDITION_").lower()
