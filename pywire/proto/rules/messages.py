"""The rules of the language for a message as a whole."""

from __future__ import annotations

from collections import Counter
from typing import Any

from pywire.errors import shown
from pywire.model.fields import camel_case
from pywire.proto.linking.features import PROTO3
from pywire.proto.linking.symbols import Symbol
from pywire.proto.rules import numbers_and_names
from pywire.proto.rules.naming import check_accessor_names
from pywire.wire import MAX_FIELD_NUMBER


def check_message(message: Symbol) -> None:
    """Raise `SchemaError` if the fields, oneofs or ranges of a message break a rule."""
    fields = message.node.field
    numbers_and_names.check_unique_numbers(message, fields)
    numbers_and_names.check_limit(message, "fields", len(fields), 1500)
    numbers_and_names.check_visibility(message)
    check_accessor_names(message)
    _check_ranges(message)
    _check_oneofs(message)
    if message.option("message_set_wire_format") and fields:
        raise message.error("a MessageSet holds only extensions", node=fields[0])
    if message.is_map_entry and [field.number for field in fields] != [1, 2]:
        raise message.error("the entry of a map needs the fields 1 and 2")
    if not message.option("deprecated_legacy_json_field_conflicts"):
        _check_json_names(message)


def _check_ranges(message: Symbol) -> None:
    node, is_message_set = message.node, message.option("message_set_wire_format")
    if message.file.edition == PROTO3 and (node.extension_range or is_message_set):
        first = next(iter(node.extension_range), node)
        raise message.error("a proto3 message cannot have extensions", node=first)
    spans = numbers_and_names.sorted_ranges(message, [*node.reserved_range, *node.extension_range])
    if spans and spans[0].low < 1:
        reason = f"expected field numbers from 1 up, found {spans[0]}"
        raise message.error(reason, node=spans[0].node)
    for span in numbers_and_names.sorted_ranges(message, node.extension_range):
        if span.high > MAX_FIELD_NUMBER and not is_message_set:
            reason = f"expected field numbers up to {MAX_FIELD_NUMBER}, found {span}"
            raise message.error(reason, node=span.node)
    numbers_and_names.check_set_aside(message, node.field, spans)


def _check_oneofs(message: Symbol) -> None:
    count = len(message.node.oneof_decl)
    numbers_and_names.check_limit(message, "oneofs", count, 1000)
    if not count:
        return
    sizes = Counter(field.oneof_index for field in message.node.field)
    for index, oneof in enumerate(message.children[:count]):
        if not sizes[index]:
            raise oneof.error("a oneof needs at least one field")
        numbers_and_names.check_limit(oneof, "fields", sizes[index], 1200)


def _check_json_names(message: Symbol) -> None:
    """Raise `SchemaError` if two fields have the same JSON name, or the same default JSON name.

    proto2 is less strict, and refuses only a clash between two names that `json_name` sets.
    """
    strict = message.features["json_format"] == "ALLOW"
    by_derived: dict[str, Any] = {}
    by_json_name: dict[str, Any] = {}
    for field in message.node.field:
        name, derived = field.json_name, camel_case(field.name or "")
        if name.startswith("[") and name.endswith("]"):
            reason = f"the JSON name {shown(name)} is in brackets, like the name of an extension"
            raise message.error(reason, node=field)
        if (strict or name != derived) and by_json_name.setdefault(name, field) is not field:
            both = f"{by_json_name[name].name} and {field.name}"
            raise message.error(f"{both} both have the JSON name {shown(name)}", node=field)
        if strict and by_derived.setdefault(derived, field) is not field:
            both = f"{by_derived[derived].name} and {field.name}"
            raise message.error(f"{both} both have the default JSON name {derived}", node=field)
