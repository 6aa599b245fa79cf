"""The grammar of a `.proto` file, in every edition. Each function reads one production.

The rules that a descriptor set must obey too are in `field_rules` and `type_rules`.
"""

from __future__ import annotations

from collections.abc import Iterator

from pywire.errors import shown
from pywire.model.scalars import INT32
from pywire.proto import tree
from pywire.proto.options import parse_option_list, parse_option_statement
from pywire.proto.tokens import QUOTED, Tokens
from pywire.proto.tree import EDITION_2024, EDITIONS, PROTO2, PROTO3
from pywire.wire import MAX_FIELD_NUMBER

_MAX_NESTING = 31  # As in protoc.
_LABELS = ("optional", "required", "repeated")


class _ExtensionRange(tree.Node):
    kind = "extension range"


def parse_file(name: str, text: str) -> tree.File:
    """The declarations in `text`, or a `SchemaError` that points into it."""
    file = tree.File(name, text)
    tokens = Tokens(file)
    if tokens.text in ("syntax", "edition"):
        file.edition = _parse_edition(tokens)
    while tokens.text:
        if tokens.accept("option"):
            parse_option_statement(tokens, file)
        elif tokens.accept("import"):
            file.imports.append(_parse_import(tokens))
        elif tokens.text == "package":
            file.package = _parse_package(tokens)
        elif tokens.accept("service"):
            file.nested.append(_parse_service(tokens))
        elif not tokens.accept(";") and not _parse_definition(tokens, file.nested, 0):
            raise tokens.expected("message, enum, service, extend, import, package or option")
    return file


def _parse_edition(tokens: Tokens) -> str:
    keyword = tokens.take()
    known = EDITIONS if keyword == "edition" else (PROTO2, PROTO3)
    tokens.expect("=")
    at, edition = tokens.at, tokens.string()
    if edition not in known:
        choices = " or ".join(map(repr, known))
        raise tokens.file.error(f"expected the {keyword} {choices}, found {shown(edition)}", at)
    tokens.expect(";")
    return edition


def _parse_import(tokens: Tokens) -> tree.Import:
    modifiers = ("public", "option" if tokens.file.edition == EDITION_2024 else "weak")
    modifier = tokens.take() if tokens.text in modifiers else ""
    statement = tree.Import(at=tokens.at, name=tokens.string(), modifier=modifier)
    tokens.expect(";")
    return statement


def _parse_package(tokens: Tokens) -> tree.Package:
    if tokens.file.package.name:
        raise tokens.file.error("the file already has a package", tokens.at)
    tokens.expect("package")
    package = tree.Package(at=tokens.at, name=tokens.dotted_name("the name of a package"))
    tokens.expect(";")
    return package


def _statements(tokens: Tokens, node: tree.Node | None) -> Iterator[None]:
    """Stop at each statement between braces, except empty ones and the options of `node`."""
    tokens.expect("{")
    while not tokens.accept("}"):
        if not tokens.text:
            raise tokens.expected("'}'")
        if node and tokens.accept("option"):
            parse_option_statement(tokens, node)
        elif not tokens.accept(";"):
            yield


def _parse_definition(tokens: Tokens, scope: list[tree.Node], depth: int) -> bool:
    """A message, an enum or an `extend` block, if one comes next."""
    visibility = ""
    if tokens.text in ("export", "local") and tokens.peek() in ("message", "enum"):
        visibility = tokens.take() if tokens.file.edition == EDITION_2024 else ""
    node: tree.Type
    if tokens.accept("message"):
        node = tree.Message(at=tokens.at, name=tokens.name("the name of a message"))
        _parse_message_body(tokens, node, depth + 1)
    elif tokens.accept("enum"):
        node = _parse_enum(tokens)
    elif tokens.accept("extend"):
        at, extendee = tokens.at, tokens.type_name()
        for _ in _statements(tokens, None):
            field = _parse_field(tokens, scope, depth)
            field.extendee, field.extendee_at = extendee, at
            scope.append(field)
        return True
    else:
        return False
    node.visibility = visibility
    scope.append(node)
    return True


def _parse_message_body(tokens: Tokens, message: tree.Message, depth: int) -> None:
    if depth > _MAX_NESTING:
        raise tokens.file.error(f"messages may be nested only {_MAX_NESTING} deep", message.at)
    for _ in _statements(tokens, message):
        if tokens.accept("reserved"):
            _parse_reserved(tokens, message)
        elif tokens.accept("extensions"):
            message.extension_numbers += _parse_spans(tokens)
            parse_option_list(tokens, _ExtensionRange(""))
            tokens.expect(";")
        elif tokens.accept("oneof"):
            _parse_oneof(tokens, message, depth)
        elif not _parse_definition(tokens, message.nested, depth):
            message.fields.append(_parse_field(tokens, message.nested, depth))
    # What `max` means depends on an option, which may come last.
    highest = INT32.high - 1 if message.flag("message_set_wire_format") else MAX_FIELD_NUMBER
    for spans in (message.reserved_numbers, message.extension_numbers):
        spans[:] = [s._replace(high=highest) if s.high == INT32.high else s for s in spans]


def _parse_oneof(tokens: Tokens, message: tree.Message, depth: int) -> None:
    oneof = tree.Oneof(at=tokens.at, name=tokens.name("the name of a oneof"))
    message.nested.append(oneof)
    before = len(message.fields)
    for _ in _statements(tokens, oneof):
        message.fields.append(_parse_field(tokens, message.nested, depth, oneof))
    if len(message.fields) == before:
        raise tokens.file.error(f"the oneof {oneof.name} has no fields", oneof.at)


def _parse_field(
    tokens: Tokens, scope: list[tree.Node], depth: int, oneof: tree.Oneof | None = None
) -> tree.Field:
    """A field of any kind. The type that a group or a map implies goes into `scope`."""
    field = tree.Field("")
    field.oneof = oneof
    field.label = _parse_label(tokens, oneof)
    _parse_field_type(tokens, field)
    field.at, field.name = tokens.at, tokens.name("the name of a field")
    tokens.expect("=")
    field.number_at, field.number = tokens.at, _parse_int32(tokens)
    parse_option_list(tokens, field)
    if field.group:
        if not field.name[0].isupper():
            raise tokens.file.error("the name of a group must start with a capital", field.at)
        body = tree.Message(field.name, field.at)
        field.type, field.name = field.name, field.name.lower()
        _parse_message_body(tokens, body, depth + 1)
        scope.append(body)
        return field
    if field.key:
        words = [word[:1].upper() + word[1:] for word in field.name.split("_")]
        scope.append(tree.MapEntry("".join(words) + "Entry", field.at))
    tokens.expect(";")
    return field


def _parse_label(tokens: Tokens, oneof: tree.Oneof | None) -> str:
    at, edition = tokens.at, tokens.file.edition
    label = tokens.take() if tokens.text in _LABELS else ""
    if oneof or (tokens.text == "map" and tokens.peek() == "<"):
        if label:
            what = "a member of a oneof" if oneof else "a map"
            raise tokens.file.error(f"{what} cannot be {label}", at)
    elif edition == PROTO2 and not label:
        raise tokens.expected("optional, required or repeated, as the file is proto2")
    elif edition in EDITIONS and label in ("optional", "required"):
        raise tokens.file.error(f"editions have no {label}; use features.field_presence", at)
    return label


def _parse_field_type(tokens: Tokens, field: tree.Field) -> None:
    field.type_at, field.type = tokens.at, tokens.type_name()
    if field.type == "map" and tokens.accept("<"):
        field.key = tokens.type_name()
        tokens.expect(",")
        field.type_at, field.type = tokens.at, tokens.type_name()
        tokens.expect(">")
    elif field.type == "group":
        if tokens.file.edition != PROTO2:
            reason = "only proto2 has groups; editions have features.message_encoding"
            raise tokens.file.error(reason, field.type_at)
        field.group = True


def _parse_enum(tokens: Tokens) -> tree.Enum:
    enum = tree.Enum(at=tokens.at, name=tokens.name("the name of an enum"))
    for _ in _statements(tokens, enum):
        if tokens.accept("reserved"):
            _parse_reserved(tokens, enum)
            continue
        member = tree.Member(at=tokens.at, name=tokens.name("the name of an enum member"))
        tokens.expect("=")
        member.number_at, member.number = tokens.at, _parse_int32(tokens)
        parse_option_list(tokens, member)
        tokens.expect(";")
        enum.members.append(member)
    return enum


def _parse_reserved(tokens: Tokens, node: tree.Type) -> None:
    if tokens.kind == QUOTED or tokens.text.isidentifier():
        node.reserved_names.append(_parse_reserved_name(tokens))
        while tokens.accept(","):
            node.reserved_names.append(_parse_reserved_name(tokens))
    else:
        node.reserved_numbers += _parse_spans(tokens)
    tokens.expect(";")


def _parse_reserved_name(tokens: Tokens) -> str:
    if tokens.file.edition in EDITIONS:
        return tokens.name("a name without quotes, as the file has an edition")
    return tokens.string()


def _parse_spans(tokens: Tokens) -> list[tree.Span]:
    spans: list[tree.Span] = []
    while not spans or tokens.accept(","):
        at = tokens.at
        low = high = _parse_int32(tokens)
        if tokens.accept("to"):
            high = INT32.high if tokens.accept("max") else _parse_int32(tokens)
        spans.append(tree.Span(low, high, at))
    return spans


def _parse_int32(tokens: Tokens) -> int:
    at, number = tokens.at, tokens.integer()
    if not INT32.low <= number <= INT32.high:
        raise tokens.file.error(f"expected a number that fits an int32, found {shown(number)}", at)
    return number


def _parse_service(tokens: Tokens) -> tree.Service:
    service = tree.Service(at=tokens.at, name=tokens.name("the name of a service"))
    for _ in _statements(tokens, service):
        tokens.expect("rpc")
        method = tree.Method(at=tokens.at, name=tokens.name("the name of a method"))
        request = _parse_method_type(tokens)
        tokens.expect("returns")
        method.types = request, _parse_method_type(tokens)
        if not tokens.accept(";"):
            for _ in _statements(tokens, method):
                raise tokens.expected("an option or '}'")
        service.methods.append(method)
    return service


def _parse_method_type(tokens: Tokens) -> tuple[str, int]:
    tokens.expect("(")
    tokens.accept("stream")
    at, name = tokens.at, tokens.type_name()
    tokens.expect(")")
    return name, at
