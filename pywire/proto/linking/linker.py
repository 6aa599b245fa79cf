"""Completes the descriptors of a set of files as protoc does, and checks protoc's rules.

An extension becomes a field of the message that it extends, which may be in another file. That is
why all files are linked before any class is made.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pywire.errors import SchemaError, shown, suggestion
from pywire.model.fields import camel_case
from pywire.model.scalars import BYTES, STRING
from pywire.proto.linking.features import own_features
from pywire.proto.linking.import_order import ImportGraph
from pywire.proto.linking.option_values import OptionReader
from pywire.proto.linking.scopes import NotFound, Scopes
from pywire.proto.linking.symbols import FieldSymbol, Symbol
from pywire.proto.parsing.tokens import Tokens
from pywire.proto.rules.enums import check_enum
from pywire.proto.rules.extensions import check_extensions
from pywire.proto.rules.fields import check_field
from pywire.proto.rules.files import check_files
from pywire.proto.rules.messages import check_message
from pywire.proto.rules.naming import check_name
from pywire.schemas.google.descriptor import FieldDescriptorProto

_Type = FieldDescriptorProto.Type

_RULES: dict[str, Callable[[Any], None]] = {
    "message": check_message,
    "enum": check_enum,
    "field": check_field,
}


def link(graph: ImportGraph, scopes: Scopes, options: OptionReader) -> None:
    """Complete the descriptors in place, except for custom options.

    This reads the built-in options, works out the features, replaces type names with full names,
    and then checks the rules. The first fault raises `SchemaError`.
    """
    for symbol in scopes.symbols:
        if symbol.kind != "package":
            options.read_built_in(symbol)
        _inherit_features(symbol)
    for symbol in scopes.symbols:
        if isinstance(symbol, FieldSymbol):
            _link_field(symbol, scopes)
        elif symbol.kind == "method":
            _link_name(symbol, "input_type", scopes.find_message)
            _link_name(symbol, "output_type", scopes.find_message)
    for symbol in scopes.symbols:
        if not symbol.file.bundled:
            check_name(symbol)
            if symbol.kind in _RULES:
                _RULES[symbol.kind](symbol)
    check_extensions(scopes.symbols)
    check_files(graph)


def _inherit_features(symbol: Symbol) -> None:
    """Give `symbol` the features of its parent or its oneof, overridden by its own features."""
    parent = symbol.parent
    if symbol.kind == "field" and symbol.node.oneof_index is not None:
        oneof_count = len(parent.node.oneof_decl) if parent.kind == "message" else 0
        if not 0 <= symbol.node.oneof_index < oneof_count:
            raise symbol.error("its oneof does not exist")
        parent = parent.children[symbol.node.oneof_index]
    own = own_features(symbol.node)
    symbol.features = {**parent.features, **own} if own else parent.features


def _link_name(symbol: Symbol, attribute: str, find: Callable[[str, Symbol], Symbol]) -> Symbol:
    """Replace the name in `attribute` of the node with a full name, and return what it names."""
    try:
        found = find(getattr(symbol.node, attribute) or "", symbol)
    except NotFound as error:
        raise symbol.error(str(error), attribute) from None
    setattr(symbol.node, attribute, f".{found.name}")
    return found


def _link_field(field: FieldSymbol, scopes: Scopes) -> None:
    """Fill in a field's JSON name, extended message, type and default."""
    node = field.node
    if node.json_name is None:
        node.json_name = camel_case(field.short_name)
    if node.extendee or field.parent.kind == "file":
        field.extendee = _link_name(field, "extendee", scopes.find_message)
    if not field.scalar:
        field.named = _link_name(field, "type_name", scopes.find_type)
        fitting = [_Type.TYPE_MESSAGE, _Type.TYPE_GROUP] if field.is_message else [_Type.TYPE_ENUM]
        node.type = node.type or fitting[0]
        if node.type not in fitting:
            found = f"the {field.named.kind} {field.named.name}"
            raise field.error(f"the field has the type {node.type.name}, but refers to {found}")
    if node.default_value is not None and not field.is_message:
        field.default = _default(field, node.default_value)


def _default(field: FieldSymbol, text: str) -> Any:
    """Return the value of a field's default, from the text that the descriptor stores.

    A string is stored unchanged. Any other value is written as in a `.proto`, without quotes.
    """
    if field.named:
        members = {member.name: member.number for member in field.named.node.value}
        if text not in members:
            hint = suggestion(text, list(members))
            raise field.error(
                f"{field.named.name} has no member {shown(text)}{hint}", "default_value"
            )
        return members[text]
    assert field.scalar
    if field.scalar is STRING:
        return text
    try:
        tokens = Tokens("", f'"{text}"' if field.scalar is BYTES else text)
        value = tokens.scalar(field.scalar)
        if tokens.text:
            raise tokens.expected("nothing more")
    except SchemaError as error:
        raise field.error(f"bad default: {error.reason}") from None
    return value
