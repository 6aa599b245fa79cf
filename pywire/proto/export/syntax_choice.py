"""Chooses the syntax for exported classes: proto3 if possible, else proto2, else an edition.

A class states each behaviour of a field, such as whether a list is packed. A `.proto` takes most
behaviours from its syntax, so not every syntax can express every class. This module names the
behaviours as editions do: they are features, such as `field_presence`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field, camel_case
from pywire.model.scalars import STRING
from pywire.model.schema import Schema, full_name
from pywire.model.services import Service
from pywire.proto.linking.features import (
    DEFAULTS,
    EDITION_2023,
    EDITION_2026,
    PROTO2,
    PROTO3,
    Features,
)
from pywire.proto.rules.extensions import is_options_message


class Extension(NamedTuple):
    """A field that is declared apart from its message. `name` is its full name."""

    name: str
    field: Field


ExportedDeclaration: TypeAlias = Schema | EnumSchema | Extension | Service
"""A message, enum, extension or service that is to be declared in an exported file."""


def own_fields(schema: Schema) -> list[Field]:
    """Return the fields of a message, without its extensions."""
    return [field for field in schema.fields if not field.extension]


def fields_of(declaration: ExportedDeclaration) -> list[Field]:
    """Return the fields that a `.proto` lists in a declaration. An enum or a service has none."""
    if isinstance(declaration, Extension):
        return [declaration.field]
    return own_fields(declaration) if isinstance(declaration, Schema) else []


def features_of(part: ExportedDeclaration | Field) -> dict[str, str]:
    """Return the features that affect a declaration or a field, with the values that it needs."""
    if isinstance(part, Field):
        return dict(_field_features(part))
    if isinstance(part, EnumSchema):
        return {"enum_type": "CLOSED" if part.closed else "OPEN"}
    if isinstance(part, Schema) and _json_names_clash(own_fields(part)):
        return {"json_format": "LEGACY_BEST_EFFORT"}
    return {}


def choose_syntax(declarations: Sequence[ExportedDeclaration]) -> str:
    """Return the simplest syntax in which all declarations behave as their classes do."""
    if any(isinstance(d, EnumSchema) and d.json_names != d.names for d in declarations):
        return EDITION_2026  # The first edition in which an enum member can have a JSON name.
    needed = set(_needed(declarations))
    # proto2 and proto3 can both express these, with the label `optional` and the option `packed`.
    needed -= {("field_presence", "EXPLICIT")}
    needed -= {("repeated_field_encoding", value) for value in ("PACKED", "EXPANDED")}
    if needed <= DEFAULTS[PROTO3].items() and all(map(_fits_proto3, declarations)):
        return PROTO3
    # proto2 can also express these, with the label `required` and with groups.
    needed -= {("field_presence", "LEGACY_REQUIRED"), ("message_encoding", "DELIMITED")}
    names = {each.name for each in declarations}
    if needed <= DEFAULTS[PROTO2].items() and all(_fits_proto2(d, names) for d in declarations):
        return PROTO2
    return EDITION_2023


def file_features(declarations: Sequence[ExportedDeclaration]) -> Features:
    """Return the features for a whole file, chosen so that few declarations must override them.

    Features that the declarations do not need keep the defaults of edition 2023, even in a file of
    a later edition. The later defaults enforce a naming style, which the names in a Python class
    might break.
    """
    counts = Counter(_needed(declarations))
    del counts["field_presence", "LEGACY_REQUIRED"]  # Only a field may set it.
    if any(_inherits_explicit_presence(f) for each in declarations for f in fields_of(each)):
        del counts["field_presence", "IMPLICIT"]
    features = dict(DEFAULTS[EDITION_2023])
    del features["enforce_proto_limits"]  # A file may not set it.
    for (name, value), count in counts.items():
        if count > counts[name, features[name]]:
            features[name] = value
    return features


def _inherits_explicit_presence(field: Field) -> bool:
    """Whether a field works only if the whole file has explicit presence.

    protoc refuses a closed enum or a default under implicit presence, even in a map, a list or a
    oneof. But a field of those kinds may not set `field_presence` itself.
    """
    is_closed = isinstance(field.scalar, EnumSchema) and field.scalar.closed
    return (is_closed or field.has_default) and "field_presence" not in features_of(field)


def _needed(declarations: Sequence[ExportedDeclaration]) -> Iterator[tuple[str, str]]:
    """Yield `(feature, value)` once for each declaration or field that needs that value."""
    for declaration in declarations:
        yield from features_of(declaration).items()
        for field in fields_of(declaration):
            yield from _field_features(field)


def _field_features(field: Field) -> Iterator[tuple[str, str]]:
    if field.required:
        yield "field_presence", "LEGACY_REQUIRED"
    elif field.scalar and not (field.repeated or field.entry or field.oneof or field.extension):
        yield "field_presence", "EXPLICIT" if field.presence else "IMPLICIT"
    if field.packable:
        yield "repeated_field_encoding", "PACKED" if field.packed else "EXPANDED"
    if field.message and not field.entry:
        yield "message_encoding", "DELIMITED" if field.group else "LENGTH_PREFIXED"
    strings = [part for part in field.entry or [field] if part.type is STRING]
    if strings:
        yield "utf8_validation", "VERIFY" if strings[0].scalar is STRING else "NONE"


def _json_names_clash(fields: list[Field]) -> bool:
    """Whether two fields have the same JSON name, or the same default JSON name."""
    json_names = {field.json_name for field in fields}
    default_names = {camel_case(field.name) for field in fields}
    return len(json_names) < len(fields) or len(default_names) < len(fields)


def _fits_proto3(declaration: ExportedDeclaration) -> bool:
    """Whether a declaration has no default, no closed enum, and no extensions except options."""
    if isinstance(declaration, Extension):
        if not is_options_message(full_name(declaration.field.owner)):
            return False
    elif isinstance(declaration, Schema) and (
        declaration.message_set or any(field.extension for field in declaration.fields)
    ):
        return False
    return not any(
        field.has_default or (isinstance(field.scalar, EnumSchema) and field.scalar.closed)
        for field in fields_of(declaration)
    )


def _fits_proto2(declaration: ExportedDeclaration, names_in_file: set[str]) -> bool:
    """Whether proto2 can express each group of a declaration.

    In proto2, `group Item` declares both the message `Item` and the field `item`. So the message
    and the field must have matching names, and be in the same scope and file.
    """
    for field in fields_of(declaration):
        if field.group:
            scope, _, name = full_name(field.type).rpartition(".")
            field_name = field.extension or f"{declaration.name}.{field.name}"
            field_scope, _, short_name = field_name.rpartition(".")
            named_alike = field_scope == scope and short_name == name.lower() and name[0].isupper()
            if not named_alike or full_name(field.type) not in names_in_file:
                return False
    return True
