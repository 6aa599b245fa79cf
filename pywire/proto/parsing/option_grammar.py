"""The grammar of options, and of the two settings of a field that are written like them.

What an option's value means depends on its type, which may be declared further on or in another
file. So the parser only notes where the value is, and the linker comes back for it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.model.scalars import BYTES, STRING
from pywire.proto.parsing.implied_parts import SCALAR_OF
from pywire.proto.parsing.parsed_file import Option, SourceTokens
from pywire.schemas.google.descriptor import FieldDescriptorProto, OneofDescriptorProto
from pywire.text.literals import escape
from pywire.text.spelling import speller


def parse_option_statement(source: SourceTokens, node: object) -> None:
    """`option name = value;`"""
    source.expect("option")
    _parse_option(source, node, is_statement=True)
    source.expect(";")


def parse_option_list(source: SourceTokens, node: object) -> None:
    """`[name = value, ...]`, if it is there."""
    if not source.accept("["):
        return
    while True:
        if isinstance(node, FieldDescriptorProto) and source.text in ("default", "json_name"):
            _parse_setting(source, node)
        else:
            _parse_option(source, node, is_statement=False)
        if source.expect(",", "]") == "]":
            return


def body_statements(source: SourceTokens, node: object) -> Iterator[int]:
    """Stop at each statement between braces, except empty ones and the options of `node`.

    An `extend` block has no node. It may hold no empty statement, and nor may a oneof.
    """
    may_be_empty = node and not isinstance(node, OneofDescriptorProto)
    source.expect("{")
    while not source.accept("}"):
        if not source.text:
            raise source.expected("'}'")
        if node and source.text == "option":
            parse_option_statement(source, node)
        elif not (may_be_empty and source.accept(";")):
            yield source.at


def _parse_option(source: SourceTokens, node: object, is_statement: bool) -> None:
    at = source.at
    parts = [_parse_name_part(source)]
    while source.accept("."):
        parts.append(_parse_name_part(source))
    source.expect("=")
    source.options.setdefault(id(node), []).append(Option(parts, at, source.at, is_statement))
    _skip_value(source)


def _parse_name_part(source: SourceTokens) -> str:
    if not source.accept("("):
        return source.name("the name of an option")
    name = source.type_name()
    source.expect(")")
    return f"({name})"


def _skip_value(source: SourceTokens) -> None:
    if source.at_string():
        source.data()
    elif source.at_name():
        source.take()
    elif source.text == "{":
        _skip_braces(source)
    elif source.text == "-" or source.at_number():
        source.real()
    else:
        raise source.expected("the value of the option")


def _skip_braces(source: SourceTokens) -> None:
    at, depth = source.at, 0
    while source.text:
        text = source.take()
        depth += (text == "{") - (text == "}")
        if not depth:
            return
    raise source.error("this '{' is never closed", at)


def _parse_setting(source: SourceTokens, field: Any) -> None:
    at, name = source.at, source.take()
    attribute = "default_value" if name == "default" else name
    if getattr(field, attribute) is not None:
        raise source.error(f"the option {name} is already set", at)
    source.expect("=")
    source.mark(field, attribute)
    setattr(
        field, attribute, _parse_default(source, field) if name == "default" else source.string()
    )


def _parse_default(source: SourceTokens, field: Any) -> str:
    """A descriptor has a string's default as it is, and any other as text format has it."""
    scalar = SCALAR_OF.get(field.type)
    if scalar is None:
        return source.name("the name of an enum member")
    if scalar is STRING:
        return source.string()
    return escape(source.data()) if scalar is BYTES else speller(scalar)(source.scalar(scalar))
