"""Parses a `.proto` file of any syntax or edition. Each function reads one rule of the grammar.

Fields, ranges, options and services are in the modules that end in `_grammar`.

The result is a descriptor with no options yet, whose type names are still as they were written.
Rules that also apply to descriptor sets are checked later, in `pywire.proto.rules`.
"""

from __future__ import annotations

from typing import Any

from pywire.errors import shown
from pywire.proto.linking.features import (
    EDITION_2024,
    EDITIONS,
    PROTO2,
    PROTO3,
    edition_number,
    is_since,
)
from pywire.proto.parsing.field_grammar import parse_field_head
from pywire.proto.parsing.implied_parts import add_synthetic_oneofs, map_entry
from pywire.proto.parsing.option_grammar import (
    body_statements,
    parse_option_list,
    parse_option_statement,
)
from pywire.proto.parsing.parsed_file import File, SourceTokens
from pywire.proto.parsing.range_grammar import parse_extensions, parse_reserved, resolve_max
from pywire.proto.parsing.service_grammar import parse_service
from pywire.schemas.google.descriptor import (
    DescriptorProto,
    EnumDescriptorProto,
    EnumValueDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    OneofDescriptorProto,
    SymbolVisibility,
)

_MAX_NESTING = 31  # As in protoc.


def parse_file(path: str, text: str) -> File:
    """Parse `text` into a `File`, or raise a `SchemaError` with a line and a column."""
    source, file = SourceTokens(path, text), FileDescriptorProto()
    if source.text in ("syntax", "edition"):
        _parse_edition(source, file)
    while source.text:
        if source.text == "option":
            parse_option_statement(source, file)
        elif source.text == "import":
            _parse_import(source, file)
        elif source.text == "package":
            _parse_package(source, file)
        elif source.text == "service":
            file.service.append(parse_service(source))
        elif not source.accept(";") and not _parse_definition(source, file, 0):
            raise source.expected("message, enum, service, extend, import, package or option")
    return File(file, source.edition, source)


def _parse_edition(source: SourceTokens, file: FileDescriptorProto) -> None:
    keyword = source.take()
    known = EDITIONS if keyword == "edition" else (PROTO2, PROTO3)
    source.expect("=")
    at, source.edition = source.at, source.string()
    if source.edition not in known:
        choices = " or ".join(map(repr, known))
        raise source.error(f"expected the {keyword} {choices}, found {shown(source.edition)}", at)
    if keyword == "edition":
        file.syntax, file.edition = "editions", edition_number(source.edition)
    elif source.edition == PROTO3:
        file.syntax = PROTO3
    source.expect(";")
    source.add_statement(0, file, "syntax")


def _parse_import(source: SourceTokens, file: FileDescriptorProto) -> None:
    first = source.start_statement("import")
    modifiers = ("public", "option" if is_since(source.edition, EDITION_2024) else "weak")
    modifier = source.take() if source.text in modifiers else ""
    if file.option_dependency and modifier != "option":
        raise source.error("each 'import option' must come after all other imports", first)
    attribute = "option_dependency" if modifier == "option" else "dependency"
    names, at = getattr(file, attribute), source.at
    if modifier in ("public", "weak"):
        getattr(file, f"{modifier}_dependency").append(len(names))
    names.append(source.string())
    source.places[id(file), f"import {names[-1]}"] = at
    source.expect(";")
    source.add_statement(first, file, attribute, len(names) - 1)


def _parse_package(source: SourceTokens, file: FileDescriptorProto) -> None:
    first = source.start_statement("package")
    if file.package:
        raise source.error("the file already has a package", first)
    source.mark(file, "name")
    file.package = source.dotted_name("the name of a package")
    source.expect(";")
    source.add_statement(first, file, "package")


def _messages_of(scope: Any) -> list[DescriptorProto]:
    """Return the list of messages of `scope`, which is a file or a message."""
    return scope.nested_type if isinstance(scope, DescriptorProto) else scope.message_type


def _parse_definition(source: SourceTokens, scope: Any, depth: int) -> bool:
    """Read a message, an enum or an `extend` block into `scope`. Return whether one came next."""
    first, visibility = source.at, None
    marked = source.text in ("export", "local") and source.peek() in ("message", "enum")
    if marked and is_since(source.edition, EDITION_2024):
        visibility = SymbolVisibility[f"VISIBILITY_{source.take().upper()}"]
    if source.accept("message"):
        message = DescriptorProto(visibility=visibility)
        _messages_of(scope).append(message)
        source.read_name(message, "a message")
        _parse_message_body(source, message, depth + 1)
        source.add_statement(first, message)
    elif source.accept("enum"):
        enum = EnumDescriptorProto(visibility=visibility)
        scope.enum_type.append(enum)
        _parse_enum(source, enum)
        source.add_statement(first, enum)
    elif source.accept("extend"):
        _parse_extend(source, scope, depth)
        source.add_statement(first, scope, "extension")
    else:
        return False
    return True


def _parse_extend(source: SourceTokens, scope: Any, depth: int) -> None:
    at, extendee = source.at, source.type_name()
    before = len(scope.extension)
    for _ in body_statements(source, None):
        field = FieldDescriptorProto(extendee=extendee)
        source.places[id(field), "extendee"] = at
        scope.extension.append(field)
        _parse_field(source, field, scope, depth)
    if len(scope.extension) == before:
        raise source.error(f"this extends {extendee} with no fields", at)


def _parse_message_body(source: SourceTokens, message: DescriptorProto, depth: int) -> None:
    if depth > _MAX_NESTING:
        raise source.error(f"messages may be nested only {_MAX_NESTING} deep", source.at - 1)
    for _ in body_statements(source, message):
        if source.text == "reserved":
            parse_reserved(source, message)
        elif source.text == "extensions":
            parse_extensions(source, message)
        elif source.text == "oneof":
            _parse_oneof(source, message, depth)
        elif not _parse_definition(source, message, depth):
            message.field.append(FieldDescriptorProto())
            _parse_field(source, message.field[-1], message, depth)
    add_synthetic_oneofs(message)
    resolve_max(source, message)


def _parse_oneof(source: SourceTokens, message: DescriptorProto, depth: int) -> None:
    first, oneof = source.start_statement("oneof"), OneofDescriptorProto()
    source.read_name(oneof, "a oneof")
    for _ in body_statements(source, oneof):
        message.field.append(FieldDescriptorProto(oneof_index=len(message.oneof_decl)))
        _parse_field(source, message.field[-1], message, depth)
    message.oneof_decl.append(oneof)
    source.add_statement(first, oneof)


def _parse_field(source: SourceTokens, field: Any, scope: Any, depth: int) -> None:
    """Read a field into `field`. A group or a map also declares a message, in `scope`."""
    first, parts = source.at, parse_field_head(source, field)
    if field.type is FieldDescriptorProto.Type.TYPE_GROUP:
        source.add_statement(first, _parse_group(source, field, scope, depth))
        return
    if parts:
        entry = map_entry(field.name, parts)
        field.type_name = entry.name
        source.places[id(entry), "name"] = source.places[id(field), "name"]
        _messages_of(scope).append(entry)
        # The key and the value get the features of the map.
        features = [o for o in source.options.get(id(field), ()) if o.parts[0] == "features"]
        source.options |= {id(part): features for part in parts}
    source.expect(";")
    source.add_statement(first, field)


def _parse_group(source: SourceTokens, field: Any, scope: Any, depth: int) -> DescriptorProto:
    """Read the body of a group, and return it as a message.

    `group Item = 1 { ... }` declares both the message `Item` and the field `item`.
    """
    body = DescriptorProto(name=field.name)
    at = source.places[id(body), "name"] = source.places[id(field), "name"]
    if not field.name[0].isupper():
        raise source.error("the name of a group must start with a capital", at)
    field.type_name, field.name = field.name, field.name.lower()
    _messages_of(scope).append(body)
    _parse_message_body(source, body, depth + 1)
    return body


def _parse_enum(source: SourceTokens, enum: EnumDescriptorProto) -> None:
    source.read_name(enum, "an enum")
    for first in body_statements(source, enum):
        if source.text == "reserved":
            parse_reserved(source, enum)
            continue
        member = EnumValueDescriptorProto()
        enum.value.append(member)
        source.read_name(member, "an enum member")
        source.read_number(member)
        parse_option_list(source, member)
        source.expect(";")
        source.add_statement(first, member)
