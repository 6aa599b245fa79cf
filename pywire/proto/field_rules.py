"""The rules of the language for one field or extension.

Throughout, `named` is the message or enum that the field's type names, or `None` for a scalar.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from pywire.errors import EncodeError, shown
from pywire.model.scalars import SCALARS, STRING
from pywire.proto import tree
from pywire.proto.features import PREFIX
from pywire.proto.symbols import Symbol
from pywire.proto.tree import EDITIONS, PROTO3, Field
from pywire.wire import MAX_FIELD_NUMBER

_Faults: TypeAlias = Iterator[tuple[str, int]]

_KEY_TYPES = SCALARS.keys() - {"float", "double", "bytes"}


def is_message(named: Symbol | None) -> bool:
    """Whether a field's type is a message."""
    return named is not None and isinstance(named.node, tree.Message)


def is_packable(field: Field, named: Symbol | None) -> bool:
    """Whether a field is a list of numbers, bools or enums."""
    delimited = is_message(named) or field.type in ("string", "bytes")
    return field.label == "repeated" and not delimited


def is_required(symbol: Symbol, field: Field) -> bool:
    """Whether a field is required, by its label or by a feature."""
    return field.label == "required" or symbol.features["field_presence"] == "LEGACY_REQUIRED"


def has_presence(symbol: Symbol, field: Field, named: Symbol | None) -> bool:
    """Whether a field tells unset from zero."""
    if field.label == "repeated" or field.key:
        return False
    always = field.label or field.oneof or field.extendee or is_message(named)
    return bool(always) or symbol.features["field_presence"] != "IMPLICIT"


def holds_options(message: Symbol) -> bool:
    """Whether the extensions of a message are custom options."""
    return message.name.startswith("google.protobuf.") and message.name.endswith("Options")


def check_field(symbol: Symbol, field: Field, named: Symbol | None) -> None:
    """Raise `SchemaError` if a field or extension is faulty in itself."""
    for faults in (_form_faults, _enum_faults, _default_faults, _option_faults):
        for reason, at in faults(symbol, field, named):
            raise symbol.error(reason, at)


def check_extension(symbol: Symbol, field: Field, named: Symbol | None, extendee: Symbol) -> None:
    """Raise `SchemaError` if `field` cannot extend `extendee`."""
    message = extendee.node
    assert isinstance(message, tree.Message)
    if not any(low <= field.number <= high for low, high, _ in message.extension_numbers):
        reason = f"{extendee.name} does not declare {field.number} as an extension number"
        raise symbol.error(reason, field.number_at)
    if symbol.file.edition == PROTO3 and not holds_options(extendee):
        raise symbol.error("proto3 can extend only options", field.extendee_at)
    if field.key or is_required(symbol, field) or field.json_name is not None:
        raise symbol.error("an extension cannot be a map, be required or have a json_name")
    optional_message = is_message(named) and field.label != "repeated" and not field.group
    if message.flag("message_set_wire_format") and not optional_message:
        raise symbol.error("an extension of a MessageSet must be an optional message")


def _form_faults(symbol: Symbol, field: Field, named: Symbol | None) -> _Faults:
    number = field.number
    # An extension is held to the ranges of its message, which for a MessageSet go higher.
    if number < 1 or (number > MAX_FIELD_NUMBER and not field.extendee):
        yield f"expected a number from 1 to {MAX_FIELD_NUMBER}, found {number}", field.number_at
    if 19000 <= number <= 19999:
        yield "the numbers from 19000 to 19999 are reserved for protobuf itself", field.number_at
    if field.label == "required" and symbol.file.edition == PROTO3:
        yield "proto3 has no required fields", field.at
    if field.key and field.key not in _KEY_TYPES:
        yield f"expected an integer, bool or string key, found {shown(field.key)}", field.at
    if field.oneof and (field.key or field.label):
        yield f"a member of a oneof cannot be {field.label or 'a map'}", field.at
    if field.group and not is_message(named):
        yield "only a message can be a group", field.at


def _enum_faults(symbol: Symbol, field: Field, named: Symbol | None) -> _Faults:
    if named is None or not isinstance(named.node, tree.Enum):
        return
    if named.features["enum_type"] == "CLOSED":
        singular = field.label != "repeated" and not field.key
        if symbol.file.edition == PROTO3 and not field.extendee:
            yield f"proto3 cannot use the closed enum {named.name}", field.type_at
        if singular and not has_presence(symbol, field, named):
            yield f"a field with no presence cannot use the closed enum {named.name}", field.type_at
    if field.key and named.node.members[0].number:
        yield f"to be a map's values, {named.name} must start at 0", field.type_at


def _default_faults(symbol: Symbol, field: Field, named: Symbol | None) -> _Faults:
    if field.default is None:
        return
    if symbol.file.edition == PROTO3:
        yield "proto3 has no defaults", field.default_at
    if is_message(named) or not has_presence(symbol, field, named):
        yield "only a scalar or enum with presence can have a default", field.default_at
    if field.type == "string" and symbol.features["utf8_validation"] == "VERIFY":
        try:
            STRING.check(field.default)
        except EncodeError:
            yield "the default is not valid UTF-8", field.default_at


def _option_faults(symbol: Symbol, field: Field, named: Symbol | None) -> _Faults:
    listed = field.label == "repeated" or bool(field.key)
    for name, (value, at) in field.options.items():
        name = name.removeprefix(PREFIX)
        if name == "packed" and symbol.file.edition in EDITIONS:
            yield "editions have no option packed; use features.repeated_field_encoding", at
        elif (name, value) in (("packed", "true"), ("repeated_field_encoding", "PACKED")):
            if not is_packable(field, named):
                yield "only a list of numbers, bools or enums can be packed", at
        elif name == "repeated_field_encoding" and not listed:
            yield f"only a repeated field can set {name}", at
        elif name == "field_presence" and (listed or field.oneof or field.extendee):
            yield f"a repeated field, a member of a oneof or an extension cannot set {name}", at
        elif name == "field_presence" and value == "IMPLICIT" and is_message(named):
            yield "a message always has presence", at
        elif name == "utf8_validation" and "string" not in (field.type, field.key):
            yield f"only a string can set {name}", at
        elif name == "message_encoding" and (field.key or not is_message(named)):
            yield f"only a message can set {name}", at
