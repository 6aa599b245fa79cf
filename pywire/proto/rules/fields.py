"""The rules of the language for one field or extension.

Each `_faults` function yields the faults that it finds. A fault is a pair: the reason, and the part
of the field that the error points to, such as "number".
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from pywire.errors import EncodeError
from pywire.model.fields import RESERVED_FOR_PROTOBUF
from pywire.model.scalars import BOOL, STRING, Integer
from pywire.proto.linking.features import EDITIONS, PROTO2, PROTO3, own_features
from pywire.proto.linking.symbols import FieldSymbol
from pywire.proto.parsing.implied_parts import entry_name
from pywire.schemas.google.descriptor import FieldDescriptorProto
from pywire.wire import MAX_FIELD_NUMBER
from pywire.wire.fields import RESERVED_NUMBERS

_Faults: TypeAlias = Iterator[tuple[str, str]]
_Label, _Type = FieldDescriptorProto.Label, FieldDescriptorProto.Type


def check_field(field: FieldSymbol) -> None:
    """Raise `SchemaError` if a field or extension breaks a rule that involves no other field."""
    checks = [_form_faults]
    if field.named:
        checks.append(_map_faults if field.is_message else _enum_faults)
    if field.node.default_value is not None:
        checks.append(_default_faults)
    if field.node.options and not field.parent.is_map_entry:
        checks += [_option_faults, _feature_faults]
    for check in checks:
        for reason, part in check(field):
            raise field.error(reason, part)


def _form_faults(field: FieldSymbol) -> _Faults:
    node, edition = field.node, field.file.edition
    number = node.number or 0
    # An extension's upper limit comes from its message's ranges, which go higher in a MessageSet.
    if number < 1 or (number > MAX_FIELD_NUMBER and not field.extendee):
        yield f"expected a number from 1 to {MAX_FIELD_NUMBER}, found {number}", "number"
    if number in RESERVED_NUMBERS:
        yield RESERVED_FOR_PROTOBUF, "number"
    if edition != PROTO2 and node.label is _Label.LABEL_REQUIRED:
        instead = "; use features.field_presence" if edition in EDITIONS else ""
        yield f"there are no required fields in {edition}{instead}", "name"
    if edition != PROTO2 and node.type is _Type.TYPE_GROUP:
        yield "only proto2 has groups", "name"
    if node.oneof_index is not None and (field.is_repeated or field.is_required or field.extendee):
        yield "a member of a oneof cannot be repeated, be required or be an extension", "name"
    if "\0" in node.json_name:
        yield "a JSON name cannot hold a null character", "json_name"


def _map_faults(field: FieldSymbol) -> _Faults:
    if not (field.named and field.named.is_map_entry):
        return
    is_own = field.named.name == f"{field.parent.name}.{entry_name(field.short_name)}"
    if not (is_own and field.is_repeated and len(field.entry) == 2) or field.extendee:
        yield f"{field.named.name} is the entry of a map, so no other field can use it", "type_name"
    key = field.entry[0]
    if not (isinstance(key.scalar, Integer) or key.scalar in (BOOL, STRING)):
        found = key.scalar or key.named
        yield f"expected an integer, bool or string key, found {found and found.name}", "name"


def _enum_faults(field: FieldSymbol) -> _Faults:
    enum = field.named
    assert enum
    if enum.features["enum_type"] == "CLOSED":
        if field.file.edition == PROTO3:
            yield f"proto3 cannot use the closed enum {enum.name}", "type_name"
        if not (field.is_repeated or field.has_presence):
            yield f"a field with no presence cannot use the closed enum {enum.name}", "type_name"
    if field.parent.is_map_entry and enum.node.value and enum.node.value[0].number:
        yield f"{enum.name} must start at 0 to be the type of a map's values", "type_name"


def _default_faults(field: FieldSymbol) -> _Faults:
    if field.file.edition == PROTO3:
        yield "proto3 has no defaults", "default_value"
    if field.is_message or not field.has_presence:
        yield "only a scalar or enum with presence can have a default", "default_value"
    if field.scalar is STRING and field.features["utf8_validation"] == "VERIFY":
        try:
            STRING.check(field.default)
        except EncodeError:
            yield "the default is not valid UTF-8", "default_value"


def _option_faults(field: FieldSymbol) -> _Faults:
    options = field.node.options
    if options.packed is not None and field.file.edition in EDITIONS:
        yield "editions have no option packed; use features.repeated_field_encoding", "packed"
    if options.packed and not field.is_packable:
        yield "only a list of numbers, bools or enums can be packed", "packed"
    if (options.lazy or options.unverified_lazy) and (field.is_group or not field.is_message):
        yield "only a message can be lazy", "lazy"
    if options.unverified_lazy and field.extendee:
        yield "an extension cannot set unverified_lazy", "unverified_lazy"
    if options.jstype and not (field.scalar and field.scalar.name.endswith("64")):
        yield "only a 64-bit integer can set jstype", "jstype"


def _feature_faults(field: FieldSymbol) -> _Faults:
    for name, value in own_features(field.node).items():
        if name == "repeated_field_encoding" and not field.is_repeated:
            yield f"only a repeated field can set {name}", "features"
        elif value == "PACKED" and not field.is_packable:
            yield "only a list of numbers, bools or enums can be packed", "features"
        elif name == "field_presence" and (field.is_repeated or field.oneof or field.extendee):
            yield f"a repeated field, a oneof's member or an extension has no {name}", "features"
        elif value == "IMPLICIT" and field.is_message:
            yield "a message always has presence", "features"
        elif name == "utf8_validation" and not field.has_strings:
            yield f"only a string can set {name}", "features"
        elif name == "message_encoding" and (field.entry or not field.is_message):
            yield f"only a message can set {name}", "features"
