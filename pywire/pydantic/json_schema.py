"""Builds the JSON schema (draft 2020-12) of the output of `to_json`.

`from_json` also accepts other forms, such as the key `customer_name` for `customerName`. The JSON
schema leaves those forms out. So requests and replies can share one definition, and a generated
client has one type for each field.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import Bool, Bytes, Integer, Scalar, String
from pywire.model.schema import Schema
from pywire.protojson.forms import AS_ONE_FIELD, NULL_VALUE, VALUE, is_special
from pywire.wellknown import ANY

JsonSchema: TypeAlias = dict[str, Any]

_Refer: TypeAlias = Callable[[Schema | EnumSchema], JsonSchema]
"""A function that returns a `$ref` to the definition of a message or an enum."""


def definition_of(schema: Schema | EnumSchema, refer: _Refer) -> JsonSchema:
    """The JSON schema of a message or an enum, with a `$ref` for each type that its fields have."""
    if isinstance(schema, EnumSchema):
        form = _enum(schema)
    elif is_special(schema):
        form = _well_known(schema, refer)
    else:
        form = _object(schema, refer)
    return {"title": schema.name.rpartition(".")[2], **form}


def _object(schema: Schema, refer: _Refer) -> JsonSchema:
    fields = [field for field in schema.fields if schema.by_json_key[field.json_name] is field]
    form: JsonSchema = {
        "type": "object",
        "properties": {field.json_name: _field(field, refer) for field in fields},
    }
    if required := [field.json_name for field in fields if field.required]:
        form["required"] = required
    if oneofs := [members for members in schema.oneofs.values() if len(members) > 1]:
        form["allOf"] = [_at_most_one(members) for members in oneofs]
    return form


def _at_most_one(members: list[Field]) -> JsonSchema:
    """Return the rule for a oneof: at most one of the fields in `members` may be present."""
    present = [{"required": [field.json_name]} for field in members]
    return {"oneOf": [*present, {"not": {"anyOf": present}}]}


def _field(field: Field, refer: _Refer) -> JsonSchema:
    if isinstance(field.scalar, EnumSchema):
        element = refer(field.scalar)
    elif field.scalar:
        element = _scalar(field.scalar)
    else:
        element = refer(field.type.__schema__)
    if field.entry:
        return {
            "type": "object",
            "additionalProperties": element,
            **_map_key_rule(field.entry[0].type),
        }
    if field.repeated:
        return {"type": "array", "items": element}
    return element


def _map_key_rule(scalar: Scalar[Any]) -> JsonSchema:
    """Return the rule for the keys of a map. JSON writes integer and bool keys as strings."""
    if isinstance(scalar, Integer):
        return {"propertyNames": {"pattern": _digits_pattern(scalar)}}
    if isinstance(scalar, Bool):
        return {"propertyNames": {"enum": ["true", "false"]}}
    return {}


def _digits_pattern(scalar: Integer) -> str:
    return "^-?[0-9]+$" if scalar.low < 0 else "^[0-9]+$"


def _scalar(scalar: Scalar[Any]) -> JsonSchema:
    """Return the JSON schema of a scalar type. See ProtoJSON, "Representation of each type"."""
    match scalar:
        case Integer(bits=64):
            width = "int64" if scalar.low < 0 else "uint64"
            return {"type": "string", "format": width, "pattern": _digits_pattern(scalar)}
        case Integer():
            return {"type": "integer", "minimum": scalar.low, "maximum": scalar.high}
        case String():
            return {"type": "string"}
        case Bool():
            return {"type": "boolean"}
        case Bytes():
            return {"type": "string", "format": "byte", "contentEncoding": "base64"}
    not_finite = {"type": "string", "enum": ["NaN", "Infinity", "-Infinity"]}
    return {"anyOf": [{"type": "number", "format": scalar.name}, not_finite]}


def _enum(enum: EnumSchema) -> JsonSchema:
    """Return the JSON schema of an enum, whose members are written as their names.

    An open enum also accepts numbers that it does not declare. Those are written as integers.
    """
    names = [enum.json_names[number] for number in enum.by_number]
    named: JsonSchema = {"type": "string", "enum": names}
    if enum.name == NULL_VALUE:
        named = {"type": "null"}
    return named if enum.closed else {"anyOf": [named, _scalar(enum)]}


def _well_known(schema: Schema, refer: _Refer) -> JsonSchema:
    """Return the JSON schema of a type such as `Timestamp`. See ProtoJSON, "Well-Known Types"."""
    if schema.name in AS_ONE_FIELD:
        return _field(schema.by_name[AS_ONE_FIELD[schema.name]], refer)
    forms: dict[str, JsonSchema] = {
        VALUE: {"description": "Any JSON value."},
        ANY: {
            "type": "object",
            "properties": {"@type": {"type": "string"}},
            "additionalProperties": True,
        },
        "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
        "google.protobuf.Duration": {
            "type": "string",
            "pattern": r"^-?[0-9]+(\.[0-9]{1,9})?s$",
            "examples": ["1.5s"],
        },
        "google.protobuf.FieldMask": {"type": "string", "examples": ["title,author.firstName"]},
    }
    return forms[schema.name]
