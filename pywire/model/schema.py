"""`Schema`: all that is known of a message class. It is checked on first use.

Checking waits because a type may be defined after the class that mentions it. Annotations are never
evaluated: a field called `list` or `type` would change their meaning.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pywire.errors import SchemaError, shown
from pywire.model.declarations import METADATA_KEY
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.reserved import Reserved
from pywire.model.storage import UNKNOWN
from pywire.wire import MAX_FIELD_NUMBER

if TYPE_CHECKING:
    from pywire.model.message import Message
    from pywire.model.registry import Registry


class Schema:
    """The fields of a message class, and the tables that each format derives from them."""

    def __init__(
        self,
        cls: type[Message],
        name: str,
        reserved: Iterable[int | range | str],
        message_set: bool,
    ) -> None:
        self.cls = cls
        self.name = name
        self.reserved = (reserved,) if isinstance(reserved, (str, range)) else tuple(reserved)
        self.message_set = message_set
        self.registry: Registry | None = None
        """The Registry that the class was loaded into, if it was not written by hand."""
        self.derived: dict[object, Any] = {}
        """Each format keeps its tables here, so they live exactly as long as the class."""
        self.original = self
        """For a subclass that only adds methods, the schema of the class that has the fields."""

    def for_subclass(self, cls: type[Message]) -> Schema:
        """The schema of a subclass that only adds methods, and so is the same type of message."""
        schema = Schema(cls, self.name, self.reserved, self.message_set)
        schema.registry, schema.original = self.registry, self.original
        return schema

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """The fields and extensions, in the order of their declaration."""
        self._validate_class()
        fields: list[Field] = []
        taken: dict[int | str, str] = {}
        for member in dataclasses.fields(self.cls):
            try:
                if METADATA_KEY in member.metadata:
                    fields.append(Field(self.cls, member.name, member.metadata[METADATA_KEY]))
                    self._validate_field(fields[-1], taken)
                elif member.name != UNKNOWN and not member.name.startswith("_"):
                    raise SchemaError(
                        "declare it with field(), optional(), repeated() or mapping(), "
                        "or start its name with _"
                    )
            except SchemaError as error:
                raise SchemaError(f"{self.name}.{member.name}: {error}") from None
        for field in fields:
            if field.default is not None and not field.presence:
                # An enum behind a lambda had no zero member yet when the class was made.
                setattr(self.cls, field.attribute, field.default)
        # Fields are told apart by identity, so threads that race here must all take the first set.
        first: tuple[Field, ...] = vars(self).setdefault("fields", tuple(fields))
        return first

    @cached_property
    def by_number(self) -> dict[int, Field]:
        """The fields by number, in ascending order."""
        return {field.number: field for field in sorted(self.fields, key=lambda f: f.number)}

    @cached_property
    def by_attribute(self) -> dict[str, Field]:
        """The fields by their names in Python."""
        return {field.attribute: field for field in self.fields}

    @cached_property
    def by_name(self) -> dict[str, Field]:
        """The fields by their names in the `.proto`."""
        return {field.name: field for field in self.fields}

    @cached_property
    def by_json_key(self) -> dict[str, Field]:
        """The field that each key means in JSON. Where keys clash, the first JSON name wins."""
        return self.by_name | {field.json_name: field for field in reversed(self.fields)}

    @cached_property
    def oneofs(self) -> dict[str, list[Field]]:
        """The members of each oneof."""
        groups: dict[str, list[Field]] = {}
        for field in self.fields:
            if field.oneof:
                groups.setdefault(field.oneof, []).append(field)
        return groups

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The keywords that the constructor takes."""
        own = [member.name for member in dataclasses.fields(self.cls) if member.init]
        return frozenset([*self.by_attribute, *own])

    @cached_property
    def reachable(self) -> tuple[Schema, ...]:
        """This schema and those of all messages that can occur below it, each one checked."""
        found, seen = [self], {self}
        for schema in found:
            for field in schema.fields:
                if field.message and field.message.__schema__ not in seen:
                    seen.add(field.message.__schema__)
                    found.append(field.message.__schema__)
        return tuple(found)

    @cached_property
    def checked(self) -> Schema:
        """This schema, once it and all that it leads to are known to be sound."""
        return self.reachable[0]

    @cached_property
    def reservations(self) -> Reserved:
        """The numbers and names that no field may have."""
        return Reserved(self.reserved)

    def _validate_class(self) -> None:
        for cls in self.cls.__mro__:
            if any(isinstance(value, dataclasses.Field) for value in vars(cls).values()):
                name = self.name if cls is self.cls else f"{cls.__name__}, a base of {self.name},"
                raise SchemaError(f"{name} declares fields but is not decorated with @dataclass")
        if "__slots__" in vars(self.cls):
            raise SchemaError(f"{self.name}: a message keeps its fields in __dict__, not in slots")
        for member in self.cls.__dataclass_fields__.values():
            if member._field_type is dataclasses._FIELD_INITVAR:  # type: ignore[attr-defined]
                raise SchemaError(f"{self.name}.{member.name}: decoding cannot supply an InitVar")

    def _validate_field(self, field: Field, taken: dict[int | str, str]) -> None:
        if field.attribute == UNKNOWN:
            raise SchemaError(f'the attribute is taken; choose another and pass name="{UNKNOWN}"')
        for what, key in (("number", field.number), ("name", field.name)):
            if taken.setdefault(key, field.attribute) != field.attribute:
                raise SchemaError(f"the {what} {key} is already used by {taken[key]}")
            if key in self.reservations:
                raise SchemaError(f"the {what} {key} is reserved")
        if self.message_set and not (field.extension and field.message and field.presence):
            raise SchemaError("a MessageSet holds only extensions that are optional messages")
        if field.number > MAX_FIELD_NUMBER and not self.message_set:
            raise SchemaError(f"the number {field.number} is above {MAX_FIELD_NUMBER}")


def schema_of(cls: object) -> Schema:
    """The schema of a message class, or a `SchemaError` if `cls` is something else."""
    schema = getattr(cls, "__schema__", None)
    if not isinstance(schema, Schema) or schema.cls is not cls:
        raise SchemaError(f"expected a message class, found {shown(cls)}")
    return schema


def same_type(message: Message, other: object) -> bool:
    """Whether `other` is a message of the same type. A subclass that only adds methods is."""
    schema = getattr(type(other), "__schema__", None)
    return isinstance(schema, Schema) and schema.original is message.__schema__.original


def fields(cls: type[Message] | Message) -> tuple[Field, ...]:
    """The fields of a message or message class as it declares them, without extensions."""
    schema = schema_of(cls if isinstance(cls, type) else type(cls))
    return tuple(field for field in schema.fields if not field.extension)


def full_name(cls: type) -> str:
    """The name of a message or enum class in its `.proto`, such as `tensorflow.NodeDef`."""
    schema = getattr(cls, "__schema__", None)
    return schema.name if isinstance(schema, EnumSchema) else schema_of(cls).name
