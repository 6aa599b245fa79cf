"""The grammar of a `.proto` file, in every edition. Each function reads one production.

The result is a descriptor whose names are as they were written, and which has no options yet. The
rules that a descriptor set must obey too are checked later, by the modules that end in `_rules`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pywire.errors import shown
from pywire.model.scalars import INT32
from pywire.proto.features import EDITION_2024, EDITIONS, PROTO2, PROTO3, edition_number, is_since
from pywire.proto.files import File, Source
from pywire.proto.implied import TYPES, add_synthetic_oneofs, map_entry
from pywire.proto.option_grammar import parse_option_list, parse_option_statement
from pywire.schemas.google.descriptor import (
    DescriptorProto,
    EnumDescriptorProto,
    EnumValueDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    MethodDescriptorProto,
    OneofDescriptorProto,
    ServiceDescriptorProto,
    SymbolVisibility,
)
from pywire.schemas.google.descriptor_options import MethodOptions
from pywire.wire import MAX_FIELD_NUMBER

_Label, _Type = FieldDescriptorProto.Label, FieldDescriptorProto.Type

_MAX_NESTING = 31  # As in protoc.
_MAX = -1
"""Stands for `max` at the end of a message's range, until the options of the message are known."""

_LABELS = {
    label: _Label[f"LABEL_{label.upper()}"] for label in ("optional", "required", "repeated")
}


def parse_file(path: str, text: str) -> File:
    """The declarations in `text`, or a `SchemaError` that points into it."""
    source, file = Source(path, text), FileDescriptorProto()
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
            file.service.append(_parse_service(source))
        elif not source.accept(";") and not _parse_definition(source, file, 0):
            raise source.expected("message, enum, service, extend, import, package or option")
    return File(file, source.edition, source)


def _parse_edition(source: Source, file: FileDescriptorProto) -> None:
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


def _parse_import(source: Source, file: FileDescriptorProto) -> None:
    first, _ = source.at, source.take()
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


def _parse_package(source: Source, file: FileDescriptorProto) -> None:
    first, _ = source.at, source.take()
    if file.package:
        raise source.error("the file already has a package", first)
    source.mark(file, "name")
    file.package = source.dotted_name("the name of a package")
    source.expect(";")
    source.add_statement(first, file, "package")


def _parse_name(source: Source, node: Any, kind: str) -> None:
    source.mark(node, "name")
    node.name = source.name(f"the name of {kind}")


def _parse_number(source: Source, node: Any) -> None:
    source.expect("=")
    source.mark(node, "number")
    node.number = source.scalar(INT32)


def _statements(source: Source, node: object) -> Iterator[int]:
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


def _messages_of(scope: Any) -> list[DescriptorProto]:
    return scope.nested_type if isinstance(scope, DescriptorProto) else scope.message_type


def _parse_definition(source: Source, scope: Any, depth: int) -> bool:
    """A message, an enum or an `extend` block, if one comes next."""
    first, visibility = source.at, None
    marked = source.text in ("export", "local") and source.peek() in ("message", "enum")
    if marked and is_since(source.edition, EDITION_2024):
        visibility = SymbolVisibility[f"VISIBILITY_{source.take().upper()}"]
    if source.accept("message"):
        message = DescriptorProto(visibility=visibility)
        _messages_of(scope).append(message)
        _parse_name(source, message, "a message")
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


def _parse_extend(source: Source, scope: Any, depth: int) -> None:
    at, extendee = source.at, source.type_name()
    before = len(scope.extension)
    for _ in _statements(source, None):
        field = FieldDescriptorProto(extendee=extendee)
        source.places[id(field), "extendee"] = at
        scope.extension.append(field)
        _parse_field(source, field, scope, depth)
    if len(scope.extension) == before:
        raise source.error(f"this extends {extendee} with no fields", at)


def _parse_message_body(source: Source, message: DescriptorProto, depth: int) -> None:
    if depth > _MAX_NESTING:
        raise source.error(f"messages may be nested only {_MAX_NESTING} deep", source.at - 1)
    for _ in _statements(source, message):
        if source.text == "reserved":
            _parse_reserved(source, message, DescriptorProto.ReservedRange)
        elif source.text == "extensions":
            _parse_extensions(source, message)
        elif source.text == "oneof":
            _parse_oneof(source, message, depth)
        elif not _parse_definition(source, message, depth):
            message.field.append(FieldDescriptorProto())
            _parse_field(source, message.field[-1], message, depth)
    add_synthetic_oneofs(message)
    options = [(*o.parts, source.all[o.value_at]) for o in source.options.get(id(message), ())]
    is_message_set = ("message_set_wire_format", "true") in options
    spans: list[Any] = [*message.reserved_range, *message.extension_range]
    for span in spans:
        if span.end == _MAX:
            span.end = INT32.high if is_message_set else MAX_FIELD_NUMBER + 1


def _parse_oneof(source: Source, message: DescriptorProto, depth: int) -> None:
    first, _, oneof = source.at, source.take(), OneofDescriptorProto()
    _parse_name(source, oneof, "a oneof")
    for _ in _statements(source, oneof):
        message.field.append(FieldDescriptorProto(oneof_index=len(message.oneof_decl)))
        _parse_field(source, message.field[-1], message, depth)
    message.oneof_decl.append(oneof)
    source.add_statement(first, oneof)


def _parse_field(source: Source, field: Any, scope: Any, depth: int) -> None:
    """A field of any kind. The message that a group or a map implies goes into `scope`."""
    first, is_map = source.at, _parse_label(source, field)
    parts = _parse_map_types(source) if is_map else []
    if not is_map:
        _parse_type(source, field)
    _parse_name(source, field, "a field")
    _parse_number(source, field)
    parse_option_list(source, field)
    if field.type is _Type.TYPE_GROUP:
        source.add_statement(first, _parse_group(source, field, scope, depth))
        return
    if parts:
        entry = map_entry(field.name, parts)
        field.type_name = entry.name
        source.places[id(entry), "name"] = source.places[id(field), "name"]
        _messages_of(scope).append(entry)
        features = [o for o in source.options.get(id(field), ()) if o.parts[0] == "features"]
        source.options |= {id(part): features for part in parts}
    source.expect(";")
    source.add_statement(first, field)


def _parse_label(source: Source, field: FieldDescriptorProto) -> bool:
    """Set the label of a field, and return whether it is a map."""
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
    field.label = _LABELS["repeated" if is_map else label or "optional"]
    if label == "optional" and source.edition == PROTO3:
        field.proto3_optional = True
    return is_map


def _parse_type(source: Source, field: FieldDescriptorProto) -> None:
    source.mark(field, "type_name")
    if source.text == "group" and source.edition != PROTO2:
        raise source.error(
            "only proto2 has groups; editions have features.message_encoding", source.at
        )
    if source.text in TYPES:
        field.type = TYPES[source.take()]
    else:
        field.type_name = source.type_name()


def _parse_map_types(source: Source) -> list[FieldDescriptorProto]:
    """`map<key, value>`, as the two fields of an entry."""
    source.expect("map")
    parts = []
    for number, name, before in (1, "key", "<"), (2, "value", ","):
        source.expect(before)
        parts.append(FieldDescriptorProto(name=name, number=number, label=_Label.LABEL_OPTIONAL))
        source.mark(parts[-1], "name")
        _parse_type(source, parts[-1])
    source.expect(">")
    return parts


def _parse_group(source: Source, field: Any, scope: Any, depth: int) -> DescriptorProto:
    """The body of a group, which is a message. The field is named as that is, in lower case."""
    body = DescriptorProto(name=field.name)
    at = source.places[id(body), "name"] = source.places[id(field), "name"]
    if not field.name[0].isupper():
        raise source.error("the name of a group must start with a capital", at)
    field.type_name, field.name = field.name, field.name.lower()
    _messages_of(scope).append(body)
    _parse_message_body(source, body, depth + 1)
    return body


def _parse_enum(source: Source, enum: EnumDescriptorProto) -> None:
    _parse_name(source, enum, "an enum")
    for first in _statements(source, enum):
        if source.text == "reserved":
            _parse_reserved(source, enum, EnumDescriptorProto.EnumReservedRange)
            continue
        member = EnumValueDescriptorProto()
        enum.value.append(member)
        _parse_name(source, member, "an enum member")
        _parse_number(source, member)
        parse_option_list(source, member)
        source.expect(";")
        source.add_statement(first, member)


def _parse_reserved(source: Source, node: Any, range_class: type) -> None:
    first, _ = source.at, source.take()
    if source.at_string() or source.at_name():
        attribute, parse = "reserved_name", _parse_reserved_name
    else:
        attribute, parse = "reserved_range", partial(_parse_range, cls=range_class)
    _parse_items(source, node, attribute, parse)
    source.expect(";")
    source.add_statement(first, node, attribute)


def _parse_items(source: Source, node: Any, attribute: str, parse: Callable[[Source], Any]) -> Any:
    """Add to a list of `node` some items with commas between them, and return those."""
    items = getattr(node, attribute)
    before = len(items)
    while len(items) == before or source.accept(","):
        first = source.at
        items.append(parse(source))
        source.add_statement(first, node, attribute, len(items) - 1)
    return items[before:]


def _parse_reserved_name(source: Source) -> str:
    if source.edition in EDITIONS:
        return source.name("a name without quotes, as the file has an edition")
    return source.string()


def _parse_extensions(source: Source, message: DescriptorProto) -> None:
    first, _ = source.at, source.take()
    parse = partial(_parse_range, cls=DescriptorProto.ExtensionRange)
    spans = _parse_items(source, message, "extension_range", parse)
    parse_option_list(source, spans[0])
    source.options |= {id(span): source.options.get(id(spans[0]), []) for span in spans}
    source.expect(";")
    source.add_statement(first, message, "extension_range")


def _parse_range(source: Source, cls: type) -> Any:
    """An enum's range holds its last number as `end`, and a message's the one after that."""
    span, of_enum = cls(), cls is EnumDescriptorProto.EnumReservedRange
    source.mark(span, "name")
    span.start = last = source.scalar(INT32)
    if source.accept("to"):
        if source.accept("max"):
            span.end = INT32.high if of_enum else _MAX
            return span
        last = source.scalar(INT32)
    if not of_enum and last not in range(INT32.high):
        raise source.error(f"expected a field number, found {last}", source.at - 1)
    span.end = last if of_enum else last + 1
    return span


def _parse_service(source: Source) -> ServiceDescriptorProto:
    first, _, service = source.at, source.take(), ServiceDescriptorProto()
    _parse_name(source, service, "a service")
    for _ in _statements(source, service):
        service.method.append(_parse_method(source))
    source.add_statement(first, service)
    return service


def _parse_method(source: Source) -> MethodDescriptorProto:
    first, _, method = source.at, source.expect("rpc"), MethodDescriptorProto()
    _parse_name(source, method, "a method")
    method.client_streaming, method.input_type = _parse_method_type(source, method, "input_type")
    source.expect("returns")
    method.server_streaming, method.output_type = _parse_method_type(source, method, "output_type")
    if not source.accept(";"):
        method.options = MethodOptions()  # As in protoc, even if the braces are empty.
        for _ in _statements(source, method):
            raise source.expected("an option or '}'")
    source.add_statement(first, method)
    return method


def _parse_method_type(source: Source, method: object, part: str) -> tuple[bool | None, str]:
    source.expect("(")
    is_stream = source.accept("stream") or None
    source.mark(method, part)
    name = source.type_name()
    source.expect(")")
    return is_stream, name
