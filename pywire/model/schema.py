"""`Schema`, which describes a message class. Every such class has one, as `cls.__schema__`.

A schema is checked when the class is first used, and not when it is defined, because a field's type
may be defined later in the module. The annotations of a class are never evaluated, since a field
called `list` or `type` would change their meaning.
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
    """The name and the fields of a message class, with dicts for looking up a field."""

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
        """A cache for the tables that readers and writers build. It is freed with the class."""
        self.original = self
        """This schema or, for a subclass that only adds methods, the schema of its base."""

    def for_subclass(self, cls: type[Message]) -> Schema:
        """Return the schema for a subclass that only adds methods, and so is the same type."""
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
                # If the type is a lambda that returns an enum, the class has held a plain 0 until
                # now. Replace that with the enum's member.
                setattr(self.cls, field.attribute, field.default)
        # Fields are compared by identity. If several threads get here at once, `setdefault` makes
        # them all use the `Field` objects of the first thread.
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
        """The fields by the keys that JSON may use: their JSON names and their `.proto` names.

        If a key could mean several fields, it means the first field with that JSON name.
        """
        return self.by_name | {field.json_name: field for field in reversed(self.fields)}

    @cached_property
    def oneofs(self) -> dict[str, list[Field]]:
        """The members of each oneof."""
        members: dict[str, list[Field]] = {}
        for field in self.fields:
            if field.oneof:
                members.setdefault(field.oneof, []).append(field)
        return members

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The keywords that the constructor takes."""
        own = [member.name for member in dataclasses.fields(self.cls) if member.init]
        return frozenset([*self.by_attribute, *own])

    @cached_property
    def reachable(self) -> tuple[Schema, ...]:
        """This schema, and then the schemas of its sub-messages at any depth. All are checked."""
        found, seen = [self], {self}
        for schema in found:
            for field in schema.fields:
                if field.message and field.message.__schema__ not in seen:
                    seen.add(field.message.__schema__)
                    found.append(field.message.__schema__)
        return tuple(found)

    @cached_property
    def uses_required_fields(self) -> bool:
        """Whether this type, or a sub-message at any depth, has a required field."""
        return any(field.required for schema in self.reachable for field in schema.fields)

    @cached_property
    def checked(self) -> Schema:
        """This schema. Reading the property raises if any schema in `reachable` is invalid."""
        return self.reachable[0]

    @cached_property
    def reservations(self) -> Reserved:
        """The numbers and names that no field may have."""
        return Reserved(self.reserved)

    def _validate_class(self) -> None:
        """Raise `SchemaError` if the class lacks `@dataclass`, or has slots or an `InitVar`."""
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
        """Raise `SchemaError` if a field does not fit this class, and add the field to `taken`.

        `taken` maps the numbers and names of the earlier fields to their attributes.
        """
        if field.attribute == UNKNOWN:
            raise SchemaError(
                f'Message itself uses this attribute; choose another and pass name="{UNKNOWN}"'
            )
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
    """Return the schema of a message class. Raise `SchemaError` if `cls` is something else."""
    schema = getattr(cls, "__schema__", None)
    if not isinstance(schema, Schema) or schema.cls is not cls:
        raise SchemaError(f"expected a message class, found {shown(cls)}")
    return schema


def same_type(message: Message, other: object) -> bool:
    """Whether `other` is a message of the same type. A subclass that only adds methods counts."""
    schema = getattr(type(other), "__schema__", None)
    return isinstance(schema, Schema) and schema.original is message.__schema__.original


def fields(cls: type[Message] | Message) -> tuple[Field, ...]:
    """Return the fields of a message or message class in declared order, without extensions."""
    schema = schema_of(cls if isinstance(cls, type) else type(cls))
    return tuple(field for field in schema.fields if not field.extension)


def full_name(cls: type) -> str:
    """Return the full name of a message or enum class, such as `tensorflow.NodeDef`."""
    schema = getattr(cls, "__schema__", None)
    return schema.name if isinstance(schema, EnumSchema) else schema_of(cls).name
