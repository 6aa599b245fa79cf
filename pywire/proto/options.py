"""The grammar of options and of default values.

Built-in options are checked by name and kept as they were spelt. A custom option, one with a part
in parentheses, must be well formed and is then passed over: none can change the wire format.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.errors import EncodeError, shown, suggestion
from pywire.model.scalars import BOOL, BYTES, SCALARS, STRING, Integer
from pywire.proto.tokens import NAME, NUMBER, QUOTED, Tokens
from pywire.proto.tree import Field, Node, Option

_BUILT_IN = {
    "file": "java_package java_outer_classname java_multiple_files java_generate_equals_and_hash "
    "java_string_check_utf8 optimize_for go_package cc_generic_services java_generic_services "
    "py_generic_services deprecated cc_enable_arenas objc_class_prefix csharp_namespace "
    "swift_prefix php_class_prefix php_namespace php_metadata_namespace ruby_package",
    "message": "message_set_wire_format no_standard_descriptor_accessor deprecated "
    "deprecated_legacy_json_field_conflicts",
    "field": "ctype packed jstype lazy unverified_lazy deprecated weak debug_redact retention "
    "targets edition_defaults feature_support default json_name",
    "oneof": "",
    "extension range": "declaration verification",
    "enum": "allow_alias deprecated deprecated_legacy_json_field_conflicts",
    "enum member": "deprecated debug_redact feature_support",
    "service": "deprecated",
    "method": "deprecated idempotency_level",
}
_REPEATED = {"targets", "edition_defaults", "declaration"}
_FLAGS = {"packed", "allow_alias", "message_set_wire_format", "deprecated"}
_BOOLEANS = ("true", "false")


def parse_option_statement(tokens: Tokens, node: Node) -> None:
    """What follows the keyword in `option name = value;`."""
    _parse_option(tokens, node)
    tokens.expect(";")


def parse_option_list(tokens: Tokens, node: Node) -> None:
    """`[name = value, ...]`, if it is there."""
    if tokens.accept("["):
        _parse_option(tokens, node)
        while tokens.accept(","):
            _parse_option(tokens, node)
        tokens.expect("]")


def parse_default(tokens: Tokens, type_name: str) -> Any:
    """A value of a scalar type or, for any other type, the name of an enum's member."""
    scalar, at = SCALARS.get(type_name), tokens.at
    if scalar is None:
        return tokens.name("the name of an enum member")
    if scalar is BOOL:
        return tokens.expect(*_BOOLEANS) == "true"
    if scalar is BYTES:
        return tokens.data()
    if scalar is STRING:
        return tokens.string()
    value = tokens.integer() if isinstance(scalar, Integer) else tokens.real()
    try:
        return scalar.check(value)
    except EncodeError as error:
        raise tokens.file.error(error.reason, at) from None


def _parse_option(tokens: Tokens, node: Node) -> None:
    at = tokens.at
    parts = [_parse_name_part(tokens)]
    while tokens.accept("."):
        parts.append(_parse_name_part(tokens))
    tokens.expect("=")
    if not all(parts):
        _parse_value(tokens)
        return
    name, known = ".".join(parts), [*_BUILT_IN[node.kind].split(), "features"]
    if parts[0] not in known or (
        len(parts) > 1 and parts[0] not in ("features", "feature_support")
    ):
        hint = suggestion(name, known)
        raise tokens.file.error(f"there is no {node.kind} option {shown(name)}{hint}", at)
    if name == "features":
        settings = list(_parse_features(tokens))
    else:
        settings = [(name, Option(_parse_built_in_value(tokens, node, name), at))]
    for name, option in settings:
        if node.options.setdefault(name, option) is not option and name not in _REPEATED:
            raise tokens.file.error(f"the option {name} is already set", option.at)


def _parse_name_part(tokens: Tokens) -> str:
    """One step of an option's name, or nothing if it is a custom one."""
    if not tokens.accept("("):
        return tokens.name("the name of an option")
    tokens.type_name()
    tokens.expect(")")
    return ""


def _parse_built_in_value(tokens: Tokens, node: Node, name: str) -> str:
    if isinstance(node, Field) and name == "default":
        node.default_at = tokens.at
        node.default = parse_default(tokens, node.type)
    elif isinstance(node, Field) and name == "json_name":
        node.json_name = tokens.string()
    else:
        return tokens.expect(*_BOOLEANS) if name in _FLAGS else _parse_value(tokens)
    return ""


def _parse_value(tokens: Tokens) -> str:
    """Pass over any value, and return its first token."""
    first = tokens.text
    if tokens.kind == QUOTED:
        tokens.data()
    elif first == "{":
        _skip_brackets(tokens, "{", "}")
    elif first == "-" or tokens.kind == NUMBER:
        tokens.real()
    elif tokens.kind == NAME:
        tokens.take()
    else:
        raise tokens.expected("the value of the option")
    return first


def _parse_features(tokens: Tokens) -> Iterator[tuple[str, Option]]:
    """`{ name: VALUE ... }`, which sets several features at once in text format."""
    tokens.expect("{")
    while not tokens.accept("}"):
        if tokens.text == "[":
            _skip_brackets(tokens, "[", "]")
            tokens.accept(":")
            _skip_brackets(tokens, *("<>" if tokens.text == "<" else "{}"))
        else:
            at, name = tokens.at, tokens.name("the name of a feature")
            tokens.expect(":")
            yield f"features.{name}", Option(_parse_value(tokens), at)
        if not tokens.accept(","):
            tokens.accept(";")


def _skip_brackets(tokens: Tokens, opening: str, closing: str) -> None:
    at, depth = tokens.at, 1
    tokens.expect(opening)
    while depth:
        if not tokens.text:
            raise tokens.file.error(f"this {opening!r} is never closed", at)
        text = tokens.take()
        depth += (text == opening) - (text == closing)
