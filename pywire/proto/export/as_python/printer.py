"""A schema as the dataclass declarations that a person would write, all in one module.

Descriptors give the order and the comments. What each field does is read off the class that was
loaded from them, where syntax, options and features have already been settled.
"""

from __future__ import annotations

import math
import textwrap
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field, camel_case
from pywire.model.registry import Registry
from pywire.model.scalars import STRING
from pywire.model.schema import full_name
from pywire.model.services import Service
from pywire.proto.export.as_python.classes import Class, lay_out
from pywire.proto.export.as_python.layout import (
    bracketed,
    docstring,
    indented,
    joined,
    lint_comment,
    literal,
    nested_item,
    pinned,
)
from pywire.proto.export.as_python.names import FUTURE, spellings
from pywire.proto.export.as_python.references import References
from pywire.proto.export.gathering import gather
from pywire.proto.export.outline import Outline, comment_lines
from pywire.schemas.google import FileDescriptorProto
from pywire.text.spelling import speller


def python_source(
    files: Sequence[FileDescriptorProto],
    roots: Container[str],
    registry: Registry,
    bundled: Mapping[str, type],
) -> str:
    """A module that declares the types of the files named in `roots`, and all that they lead to.

    What `files` use and do not declare is imported: `bundled` has those classes by full name.
    """
    own = [file for file in files if file.name in roots]
    imported = [file for file in files if file.name not in roots]
    comments = {name: lines for file in own + imported for name, lines in _comments(file)}
    parts = [part for file in own for part in Outline(file).top.walk()]
    names = [(getattr(p.descriptor, "extendee", "") or p.name).removeprefix(".") for p in parts]
    services = [registry.services[name] for name in names if name in registry.services]
    wanted = [registry[name] for name in names if name in registry]
    needed = set(map(full_name, gather(wanted + services))) & registry.keys()
    classes = {}
    for name in filter(needed.__contains__, [*comments, *bundled]):
        schema, base = registry[name].__schema__, bundled.get(name)
        fields = [f for f in getattr(schema, "fields", ()) if _full_name(f) in comments]
        if fields or not base:
            classes[name] = Class(schema, fields, base)
    summary = f"The schema of {', '.join(file.name or '' for file in own)}."
    return _Printer(classes, services, bundled, comments).module(summary)


def _comments(file: FileDescriptorProto) -> Iterator[tuple[str, list[str]]]:
    """Each full name in a file, with the lines of its comments."""
    outline = Outline(file)
    for part in outline.top.walk():
        place = outline.location(part.path)
        texts = place.leading_comments, place.trailing_comments
        yield part.name, joined(map(comment_lines, texts), 1)


def _full_name(field: Field) -> str:
    return field.extension or f"{full_name(field.owner)}.{field.name}"


class _Printer:
    def __init__(
        self,
        classes: Mapping[str, Class],
        services: Sequence[Service],
        bundled: Mapping[str, type],
        comments: Mapping[str, list[str]],
    ) -> None:
        self._classes = classes
        self._comments = comments
        self._top = lay_out(classes)
        top = {FUTURE, *(each.path[0] for each in self._top)}
        short_names = [service.name.rpartition(".")[2] for service in services]
        self._services = dict(zip(spellings(short_names, taken=top), services, strict=True))
        self._references = References(classes, bundled, top | self._services.keys())
        self._imported = self._references.imported
        self._rules = {"RUF009"}  # It does not know that `field` returns a `dataclasses.field`.

    def module(self, summary: str) -> str:
        statements = {}
        for each in self._top:
            statements[each.path[0]] = self._class(each, None)
            self._references.defined.add(each.path[0])
        for name, alias in self._references.aliases.items():
            statements[name] += ["", "", *pinned([f"{alias} = {name}"], 0)]
        statements |= {name: self._service(name, each) for name, each in self._services.items()}
        body = joined([self._references.imports.lines(), *statements.values()], 2)
        if not statements:
            body = ["__all__: list[str] = []"]  # So that it is seen to be empty on purpose.
        head = docstring(textwrap.wrap(summary, 80, break_long_words=False))
        lines = joined([head, [lint_comment(head + body, self._rules)], body], 1)
        return "".join(f"{line}\n" for line in lines)

    def _class(self, each: Class, outer: Class | None) -> list[str]:
        schema = each.schema
        if isinstance(schema, EnumSchema):
            lines = [line for name in schema.by_name for line in self._member(each, name)]
        else:
            lines = [line for field in each.fields for line in self._field(each, field)]
        if each.base:
            text = docstring(["The bundled class, with extensions."])
        else:
            text = self._docstring(schema.name, "oneof", getattr(schema, "oneofs", ()))
        nested = [self._class(inner, each) for inner in each.nested]
        body = joined([text, *nested, lines[:-1] if lines[-1:] == [""] else lines], 1)
        return self._heading(each, outer) + indented(body or ["pass"])

    def _heading(self, each: Class, outer: Class | None) -> list[str]:
        schema = each.schema
        keywords = [f'name="{schema.name}"'] * (schema.name != each.path[-1])
        lines = []
        if isinstance(schema, EnumSchema):
            base = self._imported("pywire.Enum", outer)
            keywords += ["closed=True"] * schema.closed
        else:
            lines.append(f"@{self._imported('dataclasses.dataclass', outer)}(kw_only=True)")
            if each.base:
                base = self._references.bundled(each.base)
            else:
                base = self._imported("pywire.Message", outer)
                if reserved := [self._reserved(item, outer) for item in schema.reserved]:
                    keywords.append(nested_item("reserved=[", reserved, "]", len(each.path)))
                keywords += ["message_set=True"] * schema.message_set
        head = f"class {each.path[-1]}("
        return lines + bracketed(head, [base, *keywords], "):", len(each.path) - 1)

    def _reserved(self, item: int | range | str, outer: Class | None) -> str:
        if not isinstance(item, range):
            return literal(item) if isinstance(item, str) else str(item)
        if len(item) == 1:
            return str(item.start)
        return f"{self._imported('builtins.range', outer)}({item.start}, {item.stop})"

    def _service(self, variable: str, service: Service) -> list[str]:
        methods, head = [], f"{variable} = {self._imported('pywire.Service')}("
        for method in service.methods.values():
            types = (self._references.declared(c).text for c in (method.request, method.response))
            arguments = [f'"{method.name}"', *types]
            arguments += ["client_streaming=True"] * method.client_streaming
            arguments += ["server_streaming=True"] * method.server_streaming
            methods.append(nested_item(f"{self._imported('pywire.Method')}(", arguments, ")", 2))
        lines = bracketed(head, [f'"{service.name}"', nested_item("[", methods, "]", 1)], ")", 0)
        return pinned(lines, 0) + self._docstring(service.name, "method", service.methods)

    def _docstring(self, name: str, kind: str, parts: Iterable[str]) -> list[str]:
        """Oneofs and methods have no statements of their own, so they share a docstring."""
        paragraphs = [self._comments[name]]
        for part in parts:
            if comment := self._comments[f"{name}.{part}"]:
                paragraphs.append([f"The {kind} `{part}`:", *comment])
        return docstring(joined(paragraphs, 1))

    def _member(self, enum: Class, name: str) -> list[str]:
        schema, attribute = enum.schema, enum.attributes[name]
        number = int(schema.by_name[name])
        keywords = [f'name="{name}"'] * (attribute != name)
        if schema.names[number] != name:
            self._rules.add("PIE796")  # An alias.
        elif schema.json_names[number] != name:
            keywords.append(f"json_name={literal(schema.json_names[number])}")
        lines = [f"{attribute} = {number}"]
        if keywords:
            head = f"{attribute} = {self._imported('pywire.enum_value', enum)}("
            lines = bracketed(head, [str(number), *keywords], ")", len(enum.path))
        return self._documented(lines, enum, f"{schema.name}.{name}")

    def _field(self, owner: Class, field: Field) -> list[str]:
        parts = field.entry or [field]
        held = ", ".join(self._annotation(part, owner) for part in parts)
        if field.entry:
            function, annotation = "mapping", f"{self._imported('builtins.dict', owner)}[{held}]"
        elif field.repeated:
            function, annotation = "repeated", f"{self._imported('builtins.list', owner)}[{held}]"
        elif field.presence:
            function, annotation = "optional", f"{held} | None"
        else:
            function, annotation = "field", held
        attribute = owner.attributes[field.name]
        head = f"{attribute}: {annotation} = {self._imported(f'pywire.{function}', owner)}("
        arguments = [str(field.number), *(self._type(part, owner) for part in parts)]
        if field.has_default:
            arguments.append(f"default={self._default(field, owner)}")
        lines = bracketed(head, [*arguments, *_keywords(field, attribute)], ")", len(owner.path))
        return self._documented(lines, owner, _full_name(field))

    def _documented(self, lines: list[str], owner: Class, name: str) -> list[str]:
        text = docstring(self._comments[name])
        return pinned(lines, len(owner.path)) + (text and [*text, ""])

    def _annotation(self, field: Field, user: Class) -> str:
        if isinstance(field.type, type):
            return self._references.declared(field.type, user).text
        return self._imported(f"builtins.{type(field.type.zero).__name__}", user)

    def _type(self, field: Field, user: Class) -> str:
        if not isinstance(field.type, type):
            return self._imported(f"pywire.{field.type.name.upper()}", user)
        text, exists = self._references.declared(field.type, user)
        return text if exists else f"lambda: {text}"

    def _default(self, field: Field, user: Class) -> str:
        value = field.default
        if isinstance(field.scalar, EnumSchema):
            enum, exists = self._references.declared(field.type, user)
            if not exists:  # A default cannot wait behind a lambda, but its number will do.
                return f'{self._imported("typing.cast", user)}("{enum}", {value:d})'
            name, declared = field.scalar.names[value], self._classes.get(field.scalar.name)
            return f"{enum}.{declared.attributes[name] if declared else name}"
        if isinstance(value, float) and field.scalar:
            if not math.isfinite(value):
                return f'{self._imported("builtins.float", user)}("{value}")'
            return repr(float(speller(field.scalar)(value))).replace("+", "")
        return literal(value) if isinstance(value, (str, bytes)) else repr(value)


def _keywords(field: Field, attribute: str) -> Iterator[str]:
    """The keywords of a declaration, other than `default`, that are not as they are by default."""
    if field.oneof:
        yield f'oneof="{field.oneof}"'
    if field.required:
        yield "required=True"
    if field.packable and not field.packed:
        yield "packed=False"
    if field.group:
        yield "group=True"
    if field.extension:
        yield f'extension="{field.extension}"'
    elif field.name != attribute:
        yield f'name="{field.name}"'
    if not field.extension and field.json_name != camel_case(field.name):
        yield f"json_name={literal(field.json_name)}"
    if any(each.type is STRING and each.scalar is not STRING for each in field.entry or [field]):
        yield "validate_utf8=False"
