"""The grammar of a field, up to the `;` that ends it or the body of its group."""

from __future__ import annotations

from pywire.proto.linking.features import EDITIONS, PROTO2, PROTO3
from pywire.proto.parsing.implied_parts import TYPES
from pywire.proto.parsing.option_grammar import parse_option_list
from pywire.proto.parsing.parsed_file import SourceTokens
from pywire.schemas.google.descriptor import FieldDescriptorProto

_LABELS = {label.name.removeprefix("LABEL_").lower(): label for label in FieldDescriptorProto.Label}


def parse_field_head(
    source: SourceTokens, field: FieldDescriptorProto
) -> list[FieldDescriptorProto]:
    """Read `label type name = number [options]` into `field`.

    For a map, return the fields for the key and the value. For any other field, return `[]`.
    """
    parts = []
    if _parse_label(source, field):
        parts = _parse_map_types(source)
    else:
        _parse_type(source, field)
    source.read_name(field, "a field")
    source.read_number(field)
    parse_option_list(source, field)
    return parts


def _parse_label(source: SourceTokens, field: FieldDescriptorProto) -> bool:
    """Read the label, such as `repeated`, if there is one. Return whether the field is a map."""
    at, in_oneof = source.at, field.oneof_index is not None
    label = source.take() if source.text in _LABELS else ""
    is_map = source.text == "map" and source.peek() == "<"
    if is_map and (in_oneof or field.extendee):
        what = "a member of a oneof" if in_oneof else "an extension"
        raise source.error(f"{what} cannot be a map", at)
    if label and (in_oneof or is_map):
        what = "a member of a oneof" if in_oneof else "a map"
        raise source.error(f"{what} cannot be {label}", at)
    if source.edition == PROTO2 and not (label or in_oneof or is_map):
        raise source.expected("optional, required or repeated, as the file is proto2")
    if source.edition in EDITIONS and label in ("optional", "required"):
        raise source.error(f"editions have no {label}; use features.field_presence", at)
    if is_map:
        label = "repeated"
    field.label = _LABELS[label or "optional"]
    if label == "optional" and source.edition == PROTO3:
        field.proto3_optional = True
    return is_map


def _parse_type(source: SourceTokens, field: FieldDescriptorProto) -> None:
    source.mark(field, "type_name")
    if source.text == "group" and source.edition != PROTO2:
        raise source.error(
            "only proto2 has groups; editions have features.message_encoding", source.at
        )
    if source.text in TYPES:
        field.type = TYPES[source.take()]
    else:
        field.type_name = source.type_name()


def _parse_map_types(source: SourceTokens) -> list[FieldDescriptorProto]:
    """Read `map<key, value>`, and return the two fields of the map's entry message."""
    source.expect("map")
    parts = []
    for number, name, before in (1, "key", "<"), (2, "value", ","):
        source.expect(before)
        parts.append(FieldDescriptorProto(name=name, number=number, label=_LABELS["optional"]))
        source.mark(parts[-1], "name")
        _parse_type(source, parts[-1])
    source.expect(">")
    return parts
