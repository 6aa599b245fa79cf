"""Which syntax can say what some classes do: proto3, else proto2, else an edition.

A class states each behaviour outright, where a `.proto` takes most of them from its syntax. The
behaviours go by the names that editions give them: they are features, such as `field_presence`.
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


class Extension(NamedTuple):
    """A field that is declared apart from its message. `name` is its full name."""

    name: str
    field: Field


ExportedDeclaration: TypeAlias = Schema | EnumSchema | Extension | Service
"""What can stand at the top of a file or inside a message."""


def own_fields(schema: Schema) -> list[Field]:
    """The fields that a message declares itself."""
    return [field for field in schema.fields if not field.extension]


def fields_of(declaration: ExportedDeclaration) -> list[Field]:
    """The fields that are written out in a declaration."""
    if isinstance(declaration, Extension):
        return [declaration.field]
    return own_fields(declaration) if isinstance(declaration, Schema) else []


def features_of(part: ExportedDeclaration | Field) -> dict[str, str]:
    """The features that make a difference to this part, with the values that it needs."""
    if isinstance(part, Field):
        return dict(_field_features(part))
    if isinstance(part, EnumSchema):
        return {"enum_type": "CLOSED" if part.closed else "OPEN"}
    if isinstance(part, Schema) and _json_names_clash(own_fields(part)):
        return {"json_format": "LEGACY_BEST_EFFORT"}
    return {}


def choose_syntax(declarations: Sequence[ExportedDeclaration]) -> str:
    """The plainest syntax in which all of these behave as their classes do."""
    if any(isinstance(d, EnumSchema) and d.json_names != d.names for d in declarations):
        return EDITION_2026  # The first in which a member of an enum can choose its JSON name.
    needed = set(_needed(declarations))
    # Both have the label `optional`, the option `packed`, and oneofs.
    needed -= {("field_presence", "EXPLICIT")}
    needed -= {("repeated_field_encoding", value) for value in ("PACKED", "EXPANDED")}
    if needed <= DEFAULTS[PROTO3].items() and all(map(_fits_proto3, declarations)):
        return PROTO3
    # proto2 has the label `required`, and groups.
    needed -= {("field_presence", "LEGACY_REQUIRED"), ("message_encoding", "DELIMITED")}
    names = {each.name for each in declarations}
    if needed <= DEFAULTS[PROTO2].items() and all(_fits_proto2(d, names) for d in declarations):
        return PROTO2
    return EDITION_2023


def file_features(declarations: Sequence[ExportedDeclaration]) -> Features:
    """The features for a file of an edition to set, so that the fewest parts must set their own.

    The rest are as in 2023, since later editions put rules on names that a class need not follow.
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
    """Whether a field needs explicit presence from its file, because it may not set its own.

    Implicit presence rules out a closed enum and a default, even in a map, a list or a oneof.
    """
    is_closed = isinstance(field.scalar, EnumSchema) and field.scalar.closed
    return (is_closed or field.has_default) and "field_presence" not in features_of(field)


def _needed(declarations: Sequence[ExportedDeclaration]) -> Iterator[tuple[str, str]]:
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
    if strings := [part for part in field.entry or [field] if part.type is STRING]:
        yield "utf8_validation", "VERIFY" if strings[0].scalar is STRING else "NONE"


def _json_names_clash(fields: list[Field]) -> bool:
    """protoc compares the names that it would derive as well as those that were chosen."""
    spellings = {field.json_name for field in fields}, {camel_case(field.name) for field in fields}
    return any(len(names) < len(fields) for names in spellings)


def _fits_proto3(declaration: ExportedDeclaration) -> bool:
    if isinstance(declaration, Extension):
        extendee = full_name(declaration.field.owner)
        if not (extendee.startswith("google.protobuf.") and extendee.endswith("Options")):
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
    """In proto2, a group declares its field and its message at once, under one name."""
    for field in fields_of(declaration):
        if field.group:
            scope, _, name = full_name(field.type).rpartition(".")
            own = field.extension or f"{declaration.name}.{field.name}"
            named_alike = own.rpartition(".")[::2] == (scope, name.lower()) and name[0].isupper()
            if not named_alike or full_name(field.type) not in names_in_file:
                return False
    return True
