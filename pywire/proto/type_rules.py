"""The rules of the language for a message or enum as a whole: which numbers and names are free."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from pywire.errors import shown
from pywire.model.fields import camel_case
from pywire.proto import tree
from pywire.proto.symbols import Symbol
from pywire.wire import MAX_FIELD_NUMBER


def check_message(symbol: Symbol, message: tree.Message) -> None:
    """Raise `SchemaError` if the parts of a message do not go together."""
    message_set = message.flag("message_set_wire_format")
    if symbol.file.edition == tree.PROTO3 and (message.extension_numbers or message_set):
        at = message.extension_numbers[0].at if message.extension_numbers else None
        raise symbol.error("a proto3 message cannot have extensions", at)
    if message_set and message.fields:
        raise symbol.error("a MessageSet holds only extensions", message.fields[0].at)
    spans = message.reserved_numbers + message.extension_numbers
    for span in spans:
        if span.low < 1:
            raise symbol.error(f"expected field numbers from 1 up, found {span}", span.at)
    for span in message.extension_numbers:
        if span.high > MAX_FIELD_NUMBER and not message_set:
            reason = f"expected field numbers up to {MAX_FIELD_NUMBER}, found {span}"
            raise symbol.error(reason, span.at)
    _check_unique_numbers(symbol, message.fields)
    _check_set_aside(symbol, message, message.fields, spans)
    if not message.flag("deprecated_legacy_json_field_conflicts"):
        _check_json_names(symbol, message)


def check_enum(symbol: Symbol, enum: tree.Enum) -> None:
    """Raise `SchemaError` if the members of an enum do not go together."""
    if not enum.members:
        raise symbol.error("an enum needs at least one member")
    if symbol.features["enum_type"] == "OPEN" and enum.members[0].number:
        raise symbol.error("the first member of an open enum must be 0", enum.members[0].number_at)
    if not enum.flag("allow_alias"):
        _check_unique_numbers(symbol, enum.members, "; an alias needs option allow_alias = true")
    elif len({member.number for member in enum.members}) == len(enum.members):
        reason = "allow_alias is set, but no two members share a number"
        raise symbol.error(reason, enum.options["allow_alias"].at)
    _check_set_aside(symbol, enum, enum.members, enum.reserved_numbers)


def _check_unique_numbers(
    symbol: Symbol, parts: Sequence[tree.Field | tree.Member], hint: str = ""
) -> None:
    taken: dict[int, tree.Node] = {}
    for part in parts:
        first = taken.setdefault(part.number, part)
        if first is not part:
            reason = f"the number {part.number} of {part.name} is already used by {first.name}"
            raise symbol.error(reason + hint, part.number_at)


def _check_set_aside(
    symbol: Symbol,
    node: tree.Type,
    parts: Sequence[tree.Field | tree.Member],
    spans: list[tree.Span],
) -> None:
    """The spans must be apart, and no field or member may use them or a reserved name."""
    spans = sorted(spans)
    for span in spans:
        if span.low > span.high:
            raise symbol.error(f"the range {span} ends before it starts", span.at)
    for before, span in pairwise(spans):
        if span.low <= before.high:
            raise symbol.error(f"the ranges {before} and {span} overlap", max(before.at, span.at))
    names = set(node.reserved_names)
    if len(names) < len(node.reserved_names):
        raise symbol.error("a name is reserved twice")
    for part in parts:
        if part.name in names:
            raise symbol.error(f"the name {part.name} is reserved", part.at)
        index = bisect_right(spans, part.number, key=lambda span: span.low) - 1
        if index >= 0 and part.number <= spans[index].high:
            use = "reserved" if spans[index] in node.reserved_numbers else "for extensions"
            raise symbol.error(f"the number {part.number} of {part.name} is {use}", part.number_at)


def _check_json_names(symbol: Symbol, message: tree.Message) -> None:
    """JSON names must differ. proto2 lets a clash pass unless both names were chosen."""
    strict = symbol.features["json_format"] == "ALLOW"
    taken: dict[str, tree.Field] = {}
    for field in message.fields:
        derived = camel_case(field.name)
        name = derived if field.json_name is None else field.json_name
        if name.startswith("[") and name.endswith("]"):
            raise symbol.error(f"the JSON name {shown(name)} is that of an extension", field.at)
        first = taken.setdefault(name, field) if strict or name != derived else field
        if first is not field:
            reason = f"{first.name} and {field.name} both have the JSON name {shown(name)}"
            raise symbol.error(reason, field.at)
