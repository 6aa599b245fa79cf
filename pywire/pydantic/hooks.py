"""The answers to pydantic's questions: how to validate, serialize and describe a message."""

from __future__ import annotations

import json
from functools import partial
from typing import Any

from pydantic_core import PydanticSerializationUnexpectedValue, SchemaSerializer, core_schema

from pywire.errors import shown
from pywire.model.enums import EnumSchema
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.protojson.writer import to_json
from pywire.pydantic.json_schema import JsonSchema, definition_of
from pywire.pydantic.validation import validate


def _serialize(message: object) -> Any:
    if not isinstance(message, Message):  # In a union, this makes pydantic try the next type.
        raise PydanticSerializationUnexpectedValue(f"expected a message, found {shown(message)}")
    return json.loads(to_json(message))


_SERIALIZATION = core_schema.plain_serializer_function_ser_schema(_serialize)

SERIALIZER = SchemaSerializer(core_schema.any_schema(serialization=_SERIALIZATION))
"""Serializes a message of any class."""


def core_schema_of(schema: Schema) -> core_schema.CoreSchema:
    """pydantic's rules for a message class: ProtoJSON in, and ProtoJSON out."""
    # pydantic shows the function's name in the errors of a union.
    validator: Any = partial(validate, schema)
    validator.__name__ = schema.name
    return core_schema.no_info_plain_validator_function(
        validator, ref=_key_of(schema), serialization=_SERIALIZATION
    )


def json_schema_of(root: Schema, handler: Any) -> JsonSchema:
    """A `$ref` to the JSON schema of a message class, which is added to pydantic's definitions.

    Each type that the class leads to gets a definition too, so a type can contain itself.
    """
    references: dict[Schema | EnumSchema, JsonSchema] = {}
    undefined: list[Schema | EnumSchema] = []

    def refer(schema: Schema | EnumSchema) -> JsonSchema:
        if schema not in references:
            references[schema] = _reserve_definition(schema, handler)
            undefined.append(schema)
        return dict(references[schema])

    reference = refer(root)
    while undefined:
        schema = undefined.pop()
        definition = handler.resolve_ref_schema(references[schema])
        if not definition:  # Otherwise another field of the same model has filled it in.
            definition.update(definition_of(schema, refer))
    return reference


def _key_of(schema: Schema | EnumSchema) -> str:
    """pydantic's key for a type's definition. The name is not enough: two schemas may share it."""
    return f"{schema.name}:{id(schema)}"


def _reserve_definition(schema: Schema | EnumSchema, handler: Any) -> JsonSchema:
    """A `$ref` to a definition that starts empty. pydantic chooses its name and its place."""
    key = _key_of(schema)
    reference: JsonSchema = handler(
        core_schema.definitions_schema(
            core_schema.definition_reference_schema(key), [core_schema.any_schema(ref=key)]
        )
    )
    return reference
