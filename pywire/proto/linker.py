"""From files to a `Blueprint`: names are resolved, and features become plain declarations.

An extension becomes a field of the message that it extends, which may be in another file. That is
why all files are linked before any class is made.
"""

from __future__ import annotations

from typing import Any

from pywire.errors import shown, suggestion
from pywire.model.scalars import SCALARS
from pywire.proto import field_rules, tree, type_rules
from pywire.proto.blueprint import Blueprint, EnumPlan, FieldPlan, MessagePlan
from pywire.proto.imports import ImportGraph
from pywire.proto.naming import check_name
from pywire.proto.symbols import Symbol, Symbols


def link(graph: ImportGraph) -> Blueprint:
    """The blueprint of all files in `graph`, or a `SchemaError` for the first fault."""
    symbols = Symbols(graph)
    plans: dict[str, MessagePlan | EnumPlan] = {}
    for symbol in symbols.by_name.values():
        check_name(symbol)
        if isinstance(symbol.node, tree.Message):
            type_rules.check_message(symbol, symbol.node)
            plans[symbol.name] = _plan_message(symbol, symbol.node)
        elif isinstance(symbol.node, tree.Enum):
            type_rules.check_enum(symbol, symbol.node)
            plans[symbol.name] = _plan_enum(symbol, symbol.node)
        elif isinstance(symbol.node, tree.Method):
            for name, at in symbol.node.types:
                symbols.find_message(name, at, symbol)
    extended = _link_fields(symbols, plans)
    # Bundled classes are shared, so a file that is extended, or builds on one that is, is copied.
    shared: dict[tree.File, None] = {}
    for file, imports in graph.items():
        if file.bundled and file not in extended and all(each in shared for _, each in imports):
            shared[file] = None
    own = [plan for name, plan in plans.items() if symbols.by_name[name].file not in shared]
    return Blueprint(own, [file.name for file in shared])


def _link_fields(symbols: Symbols, plans: dict[str, Any]) -> set[tree.File]:
    """Add each field and extension to its message's plan, and return the extended files."""
    extensions: dict[tuple[str, int], tuple[Symbol, FieldPlan]] = {}
    for symbol in symbols.by_name.values():
        field = symbol.node
        if not isinstance(field, tree.Field):
            continue
        named = (
            None if field.type in SCALARS else symbols.find_type(field.type, field.type_at, symbol)
        )
        field_rules.check_field(symbol, field, named)
        plan = _plan_field(symbol, field, named, plans)
        if not field.extendee:
            plans[symbol.name.rpartition(".")[0]].fields.append(plan)
            continue
        extendee = symbols.find_message(field.extendee, field.extendee_at, symbol)
        field_rules.check_extension(symbol, field, named, extendee)
        first, _ = extensions.setdefault((extendee.name, field.number), (symbol, plan))
        # Custom options from unrelated files do clash in practice, and protoc lets them.
        tolerated = field_rules.holds_options(extendee) and first.file is not symbol.file
        if first is not symbol and not tolerated:
            reason = f"the number {field.number} of {extendee.name} is already used by {first.name}"
            raise symbol.error(reason, field.number_at)
    for (name, _), (_, plan) in extensions.items():
        plans[name].fields.append(plan)
    return {symbols.by_name[name].file for name, _ in extensions}


def _plan_message(symbol: Symbol, message: tree.Message) -> MessagePlan:
    reserved: list[range | str] = [
        range(low, high + 1) for low, high, _ in message.reserved_numbers
    ]
    reserved += message.reserved_names
    message_set = message.flag("message_set_wire_format")
    return MessagePlan(symbol.name, symbol.file.package.name, [], reserved, message_set)


def _plan_enum(symbol: Symbol, enum: tree.Enum) -> EnumPlan:
    members = {member.name: member.number for member in enum.members}
    closed = symbol.features["enum_type"] == "CLOSED"
    return EnumPlan(symbol.name, symbol.file.package.name, members, closed)


def _plan_field(
    symbol: Symbol, field: tree.Field, named: Symbol | None, plans: dict[str, Any]
) -> FieldPlan:
    features = symbol.features
    types = (f".{named.name}" if named else field.type,)
    keywords: dict[str, Any] = {"name": field.name}
    if field.extendee:
        keywords["extension"] = symbol.name
    if field.json_name is not None:
        keywords["json_name"] = field.json_name
    if "string" in (field.type, field.key):
        keywords["validate_utf8"] = features["utf8_validation"] == "VERIFY"
    if field.key:
        return FieldPlan("mapping", field.number, (field.key, *types), keywords)
    if field_rules.is_message(named):
        keywords["group"] = field.group or features["message_encoding"] == "DELIMITED"
    if field.label == "repeated":
        if field_rules.is_packable(field, named):
            packed = features["repeated_field_encoding"] == "PACKED"
            keywords["packed"] = field.flag("packed") if "packed" in field.options else packed
        return FieldPlan("repeated", field.number, types, keywords)
    if not field_rules.has_presence(symbol, field, named):
        return FieldPlan("field", field.number, types, keywords)
    if field.oneof:
        keywords["oneof"] = field.oneof.name
    if field_rules.is_required(symbol, field):
        keywords["required"] = True
    if field.default is not None:
        keywords["default"] = _member(symbol, field, plans[named.name]) if named else field.default
    return FieldPlan("optional", field.number, types, keywords)


def _member(symbol: Symbol, field: tree.Field, enum: EnumPlan) -> int:
    if field.default not in enum.members:
        hint = suggestion(field.default, list(enum.members))
        reason = f"{enum.name} has no member {shown(field.default)}{hint}"
        raise symbol.error(reason, field.default_at)
    return enum.members[field.default]
