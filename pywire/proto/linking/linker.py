"""Completes the descriptors of a set of files as protoc does, and holds them to its rules.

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
    """Fill in all but the custom options, or raise `SchemaError` for the first fault."""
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
    parent = symbol.parent
    if symbol.kind == "field" and symbol.node.oneof_index is not None:
        oneofs = range(len(parent.node.oneof_decl) if parent.kind == "message" else 0)
        if symbol.node.oneof_index not in oneofs:
            raise symbol.error("its oneof does not exist")
        parent = parent.children[symbol.node.oneof_index]
    own = own_features(symbol.node)
    symbol.features = {**parent.features, **own} if own else parent.features


def _link_name(symbol: Symbol, attribute: str, find: Callable[[str, Symbol], Symbol]) -> Symbol:
    """Replace a name in the descriptor with the full one, and return what it means."""
    try:
        found = find(getattr(symbol.node, attribute) or "", symbol)
    except NotFound as error:
        raise symbol.error(str(error), attribute) from None
    setattr(symbol.node, attribute, f".{found.name}")
    return found


def _link_field(field: FieldSymbol, scopes: Scopes) -> None:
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
            raise field.error(f"the {field.named.kind} {field.named.name} is no {node.type.name}")
    if node.default_value is not None and not field.is_message:
        field.default = _default(field, node.default_value)


def _default(field: FieldSymbol, text: str) -> Any:
    """A string's default stands as it is. Any other is spelt as in source, less the quotes."""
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
