"""The grammar of options, and of a field's `default` and `json_name`, which look like options.

The meaning of an option's value depends on the option's type, which may be declared further on or
in another file. So the parser only notes where the value is, and the linker reads the value later.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.model.scalars import STRING
from pywire.proto.parsing.implied_parts import SCALAR_OF, default_text
from pywire.proto.parsing.parsed_file import Option, SourceTokens
from pywire.schemas.google.descriptor import FieldDescriptorProto, OneofDescriptorProto


def parse_option_statement(source: SourceTokens, node: object) -> None:
    """Read `option name = value;` as an option of `node`."""
    source.expect("option")
    _parse_option(source, node, is_statement=True)
    source.expect(";")


def parse_option_list(source: SourceTokens, node: object) -> None:
    """Read `[name = value, ...]` as options of `node`, if such a list comes next."""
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
    """Read a `{ ... }` body. Yield the index of the first token of each statement in it.

    The caller must read each statement before the loop goes on. This function itself reads the
    `option` statements of `node`, and skips a stray `;`. For an `extend` block, which has no
    options, `node` is `None`. A stray `;` is not allowed in an `extend` block or a oneof.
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
        depth += {"{": 1, "}": -1}.get(text, 0)
        if not depth:
            return
    raise source.error("this '{' is never closed", at)


def _parse_setting(source: SourceTokens, field: Any) -> None:
    """Read `default = value` or `json_name = "name"` into the descriptor of a field."""
    at, name = source.at, source.take()
    attribute = "default_value" if name == "default" else name
    if getattr(field, attribute) is not None:
        raise source.error(f"the option {name} is already set", at)
    source.expect("=")
    source.mark(field, attribute)
    value = _parse_default(source, field) if name == "default" else source.string()
    setattr(field, attribute, value)


def _parse_default(source: SourceTokens, field: Any) -> str:
    """Read the value of a field's default, and return the text that a descriptor stores for it."""
    scalar = SCALAR_OF.get(field.type)
    if scalar is None:
        return source.name("the name of an enum member")
    if scalar is STRING:
        return source.string()  # A later rule checks whether it must be valid UTF-8.
    return default_text(scalar, source.scalar(scalar))
