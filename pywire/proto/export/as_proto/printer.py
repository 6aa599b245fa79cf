"""Prints a file's descriptor as `.proto` source, with the original order and comments if known."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pywire.model.scalars import INT32
from pywire.proto.export.as_proto.layout import (
    PrintedStatement,
    block,
    in_order,
    indented,
    spaced,
    statement,
)
from pywire.proto.export.as_proto.names import NameShortener
from pywire.proto.export.as_proto.options import quoted, settings
from pywire.proto.export.outline import Outline, PlacedNode, start_of
from pywire.proto.registry import LoadedRegistry
from pywire.schemas import google
from pywire.schemas.google import FieldDescriptorProto, FileDescriptorProto
from pywire.wire import MAX_FIELD_NUMBER

_Label, _Type = FieldDescriptorProto.Label, FieldDescriptorProto.Type
_Location = google.SourceCodeInfo.Location

_WIDTH = 100


def proto_source(file: FileDescriptorProto, registry: LoadedRegistry) -> str:
    """Return the `.proto` source of `file`, which is one of the files of `registry`."""
    return _Printer(file, registry).file()


class _Printer:
    def __init__(self, file: FileDescriptorProto, registry: LoadedRegistry) -> None:
        self._file = file
        self._outline = Outline(file)
        self._names = NameShortener(registry.scopes, file.package)
        self._parts = {f".{part.name}": part for part in self._outline.top.walk()}
        self._registry = registry
        self._is_proto2 = file.syntax not in ("proto3", "editions")

    def file(self) -> str:
        file, top = self._file, self._outline.top
        syntax = f'syntax = "{file.syntax or "proto2"}";'
        if file.syntax == "editions" and file.edition:
            syntax = f'edition = "{file.edition.name.removeprefix("EDITION_")}";'
        places = self._outline.locations
        syntax_places = places[top.path_to("syntax")] + places[top.path_to("edition")]
        first = syntax_places[0] if syntax_places else _Location()
        package = self._at(top.path_to("package"), f"package {file.package};")
        sections = [
            [statement(first, [syntax])],
            [package] if file.package else [],
            [*self._imports(top)],
            self._options(top),
            in_order([*self._declarations(top), *map(self._service, top.children("service"))]),
        ]
        return "\n".join("\n".join([*spaced(each), ""]) for each in sections if each)

    def _imports(self, top: PlacedNode) -> Iterator[PrintedStatement]:
        modifiers = dict.fromkeys(self._file.public_dependency, "public ")
        modifiers |= dict.fromkeys(self._file.weak_dependency, "weak ")
        for index, part in enumerate(top.children("dependency")):
            modifier = modifiers.get(index, "")
            yield self._at(part.path, f"import {modifier}{quoted(part.descriptor)};")
        for part in top.children("option_dependency"):
            yield self._at(part.path, f"import option {quoted(part.descriptor)};")

    def _declarations(self, scope: PlacedNode) -> Iterator[PrintedStatement]:
        """Yield the enums, messages and extensions of a file or a message."""
        yield from map(self._enum, scope.children("enum_type"))
        inline = {
            each.name for each in map(self._inline, scope.children("field extension")) if each
        }
        for message in scope.children("message_type nested_type"):
            if message.name not in inline:
                yield self._block(message, _heading("message", message), self._body(message))
        for location, parts in self._statements_of(scope, "extension", "extendee"):
            extendee = self._names.shorten(parts[0].descriptor.extendee, parts[0].name)
            yield block(location, f"extend {extendee}", [*map(self._field, parts)])

    def _body(self, message: PlacedNode) -> list[PrintedStatement]:
        """Return the statements inside a message. A oneof stands where its first member is."""
        oneofs = [*message.children("oneof_decl")]
        members: dict[int, list[PrintedStatement]] = defaultdict(list)
        for field in message.children("field"):
            if _is_in_oneof(field.descriptor):
                members[field.descriptor.oneof_index].append(self._field(field))
        statements = [*self._declarations(message)]
        for field in message.children("field"):
            if not _is_in_oneof(field.descriptor):
                statements.append(self._field(field))
            elif (index := field.descriptor.oneof_index) in members:
                oneof = oneofs[index]
                statements.append(self._block(oneof, _heading("oneof", oneof), members.pop(index)))
        return in_order([*statements, *self._reserved_and_extension_ranges(message)])

    def _field(self, part: PlacedNode) -> PrintedStatement:
        field, label = part.descriptor, self._label(part.descriptor)
        kind, inline = self._type(part), self._inline(part)
        if inline and field.type is _Type.TYPE_GROUP:
            head = f"{label}group {inline.descriptor.name} = {field.number}"
            return self._block(inline, self._with_options(head, part), self._body(inline))
        if inline:
            key, value = sorted(inline.descriptor.field, key=lambda each: each.number)
            kinds = (self._type(part._replace(descriptor=each)) for each in (key, value))
            label, kind = "", f"map<{', '.join(kinds)}>"
        head = f"{label}{kind} {field.name} = {field.number}"
        return self._at(part.path, f"{self._with_options(head, part)};")

    def _label(self, field: FieldDescriptorProto) -> str:
        if field.label is _Label.LABEL_REPEATED:
            return "repeated "
        if field.proto3_optional or (self._is_proto2 and field.oneof_index is None):
            return "required " if field.label is _Label.LABEL_REQUIRED else "optional "
        return ""

    def _type(self, part: PlacedNode) -> str:
        if part.descriptor.type_name:
            return self._names.shorten(part.descriptor.type_name, part.name, ("message", "enum"))
        return str(part.descriptor.type.name.removeprefix("TYPE_").lower())

    def _inline(self, field: PlacedNode) -> PlacedNode | None:
        """Return the message type of a map field or a proto2 group field, or else `None`.

        Such a type has no `message` statement in a `.proto`, because the field's own statement
        declares it. For example, `map<string, int32> counts = 1;` declares `CountsEntry`.
        """
        named = self._parts.get(field.descriptor.type_name)
        is_group = self._is_proto2 and field.descriptor.type is _Type.TYPE_GROUP
        return named if named and (is_group or _option(named, "map_entry")) else None

    def _enum(self, enum: PlacedNode) -> PrintedStatement:
        statements = []
        for member in enum.children("value"):
            head = f"{member.descriptor.name} = {member.descriptor.number}"
            statements.append(self._at(member.path, f"{self._with_options(head, member)};"))
        body = in_order([*statements, *self._reserved_and_extension_ranges(enum)])
        return self._block(enum, _heading("enum", enum), body)

    def _reserved_and_extension_ranges(self, owner: PlacedNode) -> Iterator[PrintedStatement]:
        """Yield the `extensions` and `reserved` statements of a message or an enum."""
        for keyword, attribute in ("extensions", "extension_range"), ("reserved", "reserved_range"):
            for location, parts in self._statements_of(owner, attribute, "options"):
                head = f"{keyword} {', '.join(_range(part.descriptor, owner) for part in parts)}"
                text = self._with_options(head, parts[0])
                yield statement(location, f"{text};".split("\n"))
        for location, parts in self._statements_of(owner, "reserved_name"):
            bare = self._file.syntax == "editions"
            names = [part.descriptor for part in parts]
            texts = (name if bare and name.isidentifier() else quoted(name) for name in names)
            yield statement(location, [f"reserved {', '.join(texts)};"])

    def _service(self, service: PlacedNode) -> PrintedStatement:
        methods = []
        for part in service.children("method"):
            method = part.descriptor
            request = "stream " if method.client_streaming else ""
            request += self._names.shorten(method.input_type, part.name)
            response = "stream " if method.server_streaming else ""
            response += self._names.shorten(method.output_type, part.name)
            head = f"rpc {method.name}({request}) returns ({response})"
            if method.options is None:
                methods.append(self._at(part.path, f"{head};"))
            else:
                methods.append(self._block(part, head, []))
        return self._block(service, _heading("service", service), methods)

    def _options(self, part: PlacedNode) -> list[PrintedStatement]:
        found = settings(part, self._names, self._registry)
        return in_order(self._at(path, f"option {text};") for text, path in found)

    def _with_options(self, head: str, part: PlacedNode) -> str:
        """Return `head`, followed by the options of `part` in square brackets if it has any."""
        texts = [setting.text for setting in settings(part, self._names, self._registry)]
        line = f"{head} [{', '.join(texts)}]" if texts else head
        if len(texts) > 1 and (len(line) > _WIDTH or "\n" in line):
            return "\n".join([f"{head} [", *indented(",\n".join(texts).split("\n")), "]"])
        return line

    def _statements_of(
        self, owner: PlacedNode, attribute: str, shared: str = ""
    ) -> Iterator[tuple[_Location, list[PlacedNode]]]:
        """Divide the list `attribute` of `owner` into statements, as the original file did.

        Yield the location and the elements of each statement. For example, `reserved 1, 2;` and
        `reserved 5;` fill one list, and are printed as two statements again. `shared` names
        an attribute, such as "extendee", that must be equal for all elements of one statement.
        """
        parts = [*owner.children(attribute)]
        places = self._outline.locations[owner.path_to(attribute)] if parts else []

        def key(part: PlacedNode) -> tuple[int, object]:
            group = self._inline(part) if attribute == "extension" else None
            start = start_of(self._outline.location((group or part).path))
            return bisect_right(places, start, key=start_of), getattr(part.descriptor, shared, None)

        for (count, _), run in groupby(parts, key):
            yield places[count - 1] if count else _Location(), list(run)

    def _at(self, path: tuple[int, ...], text: str) -> PrintedStatement:
        """Return `text` as a statement, with the comments that the file records for `path`."""
        return statement(self._outline.location(path), text.split("\n"))

    def _block(self, part: PlacedNode, head: str, body: list[PrintedStatement]) -> PrintedStatement:
        return block(self._outline.location(part.path), head, [*self._options(part), *body])


def _heading(keyword: str, part: PlacedNode) -> str:
    visibility = getattr(part.descriptor, "visibility", None)
    prefix = f"{visibility.name.removeprefix('VISIBILITY_').lower()} " if visibility else ""
    return f"{prefix}{keyword} {part.descriptor.name}"


def _option(part: PlacedNode, name: str) -> Any:
    return getattr(part.descriptor.options, name, None)


def _is_in_oneof(field: FieldDescriptorProto) -> bool:
    """Whether a field is inside a `oneof { ... }` block in the `.proto`.

    A descriptor also puts each `optional` field of proto3 in a made-up oneof, which does not count.
    """
    return field.oneof_index is not None and not field.proto3_optional


def _range(span: Any, owner: PlacedNode) -> str:
    """Return a range of the message or enum `owner` as text: `5`, `5 to 9` or `5 to max`.

    In a descriptor, an enum's range includes its `end`, and a message's range does not.
    """
    if isinstance(owner.descriptor, google.EnumDescriptorProto):
        last, highest = span.end, INT32.high
    else:
        last, highest = span.end - 1, MAX_FIELD_NUMBER
        if _option(owner, "message_set_wire_format"):
            highest = INT32.high - 1
    if span.start == last:
        return str(last)
    return f"{span.start} to {'max' if last == highest else last}"
