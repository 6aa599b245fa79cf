"""`options` returns the options, such as `[deprecated = true]`, of a declaration in a schema."""

from __future__ import annotations

from typing import Any

from pywire.errors import SchemaError, shown
from pywire.model.enums import Enum
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.services import Method, Service
from pywire.schemas import google


def options(target: type[Message | Enum] | Field | Enum | Service | Method) -> Any:
    """Return the options of a class, a field, an enum member, a service or a method.

    The result is a new message: a `MessageOptions`, a `FieldOptions` and so on. Use `get_extension`
    to read a custom option from that message. A class that was written by hand has only the options
    that its declaration implies, such as `packed`.
    """
    match target:
        case Service():
            return _loaded(target.registry, target.name) or google.ServiceOptions()
        case Method(service=Service() as service) if service.registry is not None:
            return _loaded(service.registry, f"{service.name}.{target.name}")
        case Method():
            return google.MethodOptions()
        case Field():
            return _of_field(target)
        case Enum():
            return _of_member(target)
        case type() if issubclass(target, (Message, Enum)) and target is not Enum:
            return _of_class(target)
    expected = "a message or enum class, a Field, an enum member, a Service or a Method"
    raise SchemaError(f"expected {expected}, found {shown(target)}")


def _loaded(registry: Any, name: str) -> Any:
    """Return the options of the declaration `name`, or `None` if it was not loaded from a file."""
    return None if registry is None else registry.options_of(name)


def _of_class(cls: Any) -> Any:
    schema = cls.__schema__
    if issubclass(cls, Enum):
        has_alias = len(schema.by_number) < len(schema.by_name)
        implied: Message = google.EnumOptions(allow_alias=has_alias or None)
    else:
        implied = google.MessageOptions(message_set_wire_format=schema.message_set or None)
    return _loaded(schema.registry, schema.name) or implied


def _of_field(field: Field) -> Any:
    # The key and the value of a map's entry are not among the fields of the class.
    is_declared = field.owner.__schema__.by_name.get(field.name) is field
    if is_declared:
        for base in field.owner.__mro__:  # The field may be inherited from a loaded class.
            schema: Any = getattr(base, "__schema__", None)
            if schema and schema.registry is not None and field.name in schema.by_name:
                return _loaded(schema.registry, field.extension or f"{schema.name}.{field.name}")
    if field.packable and not field.packed:
        return google.FieldOptions(packed=False)
    return google.FieldOptions()


def _of_member(member: Enum) -> Any:
    schema = member.__schema__
    if schema.registry is None:
        return google.EnumValueOptions()
    if member not in schema.names:  # A number that an open enum does not name.
        return schema.registry.get("google.protobuf.EnumValueOptions", google.EnumValueOptions)()
    # A member's full name leaves out the enum: RED of `shop.Color` is `shop.RED`.
    scope, dot, _ = schema.name.rpartition(".")
    return _loaded(schema.registry, scope + dot + schema.names[member])
