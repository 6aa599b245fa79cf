"""The functions that tell pydantic how to validate, serialize and describe a message."""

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
from pywire.pydantic.filtering import filtered
from pywire.pydantic.json_schema import JsonSchema, definition_of
from pywire.pydantic.validation import validate


def _serialize(message: object, info: core_schema.SerializationInfo[Any]) -> Any:
    if not isinstance(message, Message):  # In a union, this makes pydantic try the next type.
        raise PydanticSerializationUnexpectedValue(f"expected a message, found {shown(message)}")
    data = json.loads(to_json(message))
    if info.include is not None:
        data = filtered(data, message.__schema__, info.include, keep=True)
    if info.exclude:
        data = filtered(data, message.__schema__, info.exclude, keep=False)
    return data


_SERIALIZATION = core_schema.plain_serializer_function_ser_schema(_serialize, info_arg=True)

SERIALIZER = SchemaSerializer(core_schema.any_schema(serialization=_SERIALIZATION))
"""Serializes a message of any class."""


def core_schema_of(schema: Schema) -> core_schema.CoreSchema:
    """Return pydantic's rules for a message class, which read and write it as ProtoJSON."""
    # pydantic shows the function's name in the errors of a union.
    validator: Any = partial(validate, schema)
    validator.__name__ = schema.name
    return core_schema.no_info_plain_validator_function(
        validator, ref=_key_of(schema), serialization=_SERIALIZATION
    )


def json_schema_of(root: Schema, handler: Any) -> JsonSchema:
    """Add the JSON schema of a message class to pydantic's definitions, and return a `$ref`.

    Each message or enum that the class uses, directly or indirectly, also gets a definition. Types
    refer to each other by `$ref`, which allows a type to contain itself.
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
        # The definition is already filled in if another field of the model uses this type.
        if not definition:
            definition.update(definition_of(schema, refer))
    return reference


def _key_of(schema: Schema | EnumSchema) -> str:
    """Return pydantic's key for a type's definition. It has the `id`, as names can repeat."""
    return f"{schema.name}:{id(schema)}"


def _reserve_definition(schema: Schema | EnumSchema, handler: Any) -> JsonSchema:
    """Have pydantic make an empty definition for a type, and return a `$ref` to the definition.

    pydantic chooses the definition's name, and where in the document to put the definition.
    """
    key = _key_of(schema)
    reference: JsonSchema = handler(
        core_schema.definitions_schema(
            core_schema.definition_reference_schema(key), [core_schema.any_schema(ref=key)]
        )
    )
    return reference
