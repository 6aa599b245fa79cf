"""A schema as the dataclass declarations that a person would write, all in one module.

Descriptors give the order and the comments. What each field does is read off the class that was
loaded from them, where syntax, options and features have already been settled.
"""

from __future__ import annotations

import math
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field, camel_case
from pywire.model.registry import Registry
from pywire.model.scalars import STRING
from pywire.model.schema import full_name
from pywire.proto.export.gathering import gather
from pywire.proto.export.outline import Outline, comment_lines
from pywire.proto.export.python_classes import Class, lay_out
from pywire.proto.export.python_names import Imports
from pywire.proto.export.python_text import (
    bracketed,
    docstring,
    indented,
    joined,
    lint_comment,
    literal,
    pinned,
)
from pywire.schemas.google import FileDescriptorProto
from pywire.text.spelling import speller


def python_source(
    files: Sequence[FileDescriptorProto],
    roots: Collection[str],
    registry: Registry,
    bundled: Mapping[str, type],
) -> str:
    """A module that declares the types of the files named in `roots`, and all that they lead to.

    What `files` use and do not declare is imported: `bundled` has those classes by full name.
    """
    comments: dict[str, list[str]] = {}
    wanted, services = [], []
    for file in sorted(files, key=lambda file: file.name not in roots):
        outline = Outline(file)
        for part in outline.top.walk():
            place = outline.location(part.path)
            texts = place.leading_comments, place.trailing_comments
            comments[part.name] = joined(map(comment_lines, texts), 1)
            if file.name in roots:
                wanted.append((getattr(part.descriptor, "extendee", "") or part.name).lstrip("."))
        services += [part.name for part in outline.top.parts("service") if file.name in roots]
    needed = set(map(full_name, gather(registry[name] for name in wanted if name in registry)))
    classes = {}
    for name in filter(needed.__contains__, [*comments, *bundled]):
        schema, base = registry[name].__schema__, bundled.get(name)
        fields = [f for f in getattr(schema, "fields", ()) if _full_name(f) in comments]
        if fields or not base:
            classes[name] = Class(schema, fields, base)
    return _Printer(classes, bundled, comments).module(_summary(roots, services))


def _full_name(field: Field) -> str:
    return field.extension or f"{full_name(field.owner)}.{field.name}"


def _summary(roots: Collection[str], services: list[str]) -> list[str]:
    paragraphs = [f"The messages and enums of {', '.join(roots)}."]
    if services:
        paragraphs.append(f"For the services, use `load_proto`: {', '.join(services)}.")
    return joined((textwrap.wrap(each, 80, break_long_words=False) for each in paragraphs), 1)


class _Printer:
    def __init__(
        self,
        classes: Mapping[str, Class],
        bundled: Mapping[str, type],
        comments: Mapping[str, list[str]],
    ) -> None:
        self._classes = classes
        self._bundled = bundled
        self._comments = comments
        self._top = lay_out(classes)
        self._names = {each: each.names() for each in classes.values()}
        top = {each.path[0] for each in self._top}
        self._imports = Imports(top, top.union(*self._names.values()))
        self._defined: set[str] = set()
        self._aliases: dict[str, str] = {}
        """Second names for the classes whose own name is hidden where they are used."""
        self._rules = {"RUF009"}  # It does not know that `field` returns a `dataclasses.field`.

    def module(self, summary: list[str]) -> str:
        statements = {}
        for each in self._top:
            statements[each.path[0]] = self._class(each, set())
            self._defined.add(each.path[0])
        for name, alias in self._aliases.items():
            statements[name] += ["", "", *pinned([f"{alias} = {name}"], 0)]
        body = joined([self._imports.lines(), *statements.values()], 2) if statements else []
        head = docstring(summary)
        lines = joined([head, [lint_comment(head + body, self._rules)], body], 1)
        return "".join(f"{line}\n" for line in lines)

    def _class(self, each: Class, around: set[str]) -> list[str]:
        """`around` has the names of the class body that the statement stands in."""
        schema, depth = each.schema, len(each.path) - 1
        if isinstance(schema, EnumSchema):
            head, base = [], self._imports.name("pywire", "Enum", around)
            keywords = ["closed=True"] * schema.closed
            parts = [self._member(each, name) for name in schema.by_name]
        else:
            head = [f"@{self._imports.name('dataclasses', 'dataclass', around)}(kw_only=True)"]
            base = self._imported(each.base) if each.base else ""
            base = base or self._imports.name("pywire", "Message", around)
            keywords = [*self._reserved(each, around), *["message_set=True"] * schema.message_set]
            parts = [self._field(each, field) for field in each.fields]
        if schema.name != each.path[-1]:
            keywords.insert(0, f'name="{schema.name}"')
        head += bracketed(f"class {each.path[-1]}(", [base, *keywords], "):", depth)
        nested = [self._class(inner, self._names[each]) for inner in each.nested]
        lines = [line for part in parts for line in part]
        body = joined(
            [self._docstring(each), *nested, lines if lines[-1:] != [""] else lines[:-1]], 1
        )
        return head + indented(body or ["pass"])

    def _docstring(self, each: Class) -> list[str]:
        """A oneof has no statement of its own, so its comment goes to its message."""
        if each.base:
            return docstring(["The bundled class, with extensions."])
        paragraphs = [self._comments[each.schema.name]]
        for oneof in getattr(each.schema, "oneofs", ()):
            if comment := self._comments[f"{each.schema.name}.{oneof}"]:
                paragraphs.append([f"The oneof `{oneof}`:", *comment])
        return docstring(joined(paragraphs, 1))

    def _reserved(self, each: Class, around: set[str]) -> Iterator[str]:
        items = []
        for item in () if each.base else each.schema.reserved:
            if isinstance(item, range) and len(item) > 1:
                span = self._imports.name("builtins", "range", around)
                items.append(f"{span}({item.start}, {item.stop})")
            else:
                number = item.start if isinstance(item, range) else item
                items.append(literal(item) if isinstance(item, str) else str(number))
        if items:  # The comma is there to be counted: the list will be one of several arguments.
            yield "\n".join(bracketed("reserved=[", items, "],", len(each.path)))[:-1]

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
            head = f"{attribute} = {self._imports.name('pywire', 'enum_value', self._names[enum])}("
            lines = bracketed(head, [str(number), *keywords], ")", len(enum.path))
        return self._documented(lines, enum, f"{schema.name}.{name}")

    def _field(self, owner: Class, field: Field) -> list[str]:
        hidden = self._names[owner]
        held = [self._annotation(part, owner) for part in field.entry or [field]]
        if field.entry or field.repeated:
            function, container = ("mapping", "dict") if field.entry else ("repeated", "list")
            annotation = f"{self._imports.name('builtins', container, hidden)}[{', '.join(held)}]"
        elif field.presence:
            function, annotation = "optional", f"{held[0]} | None"
        else:
            function, annotation = "field", held[0]
        attribute = owner.attributes[field.name]
        head = f"{attribute}: {annotation} = {self._imports.name('pywire', function, hidden)}("
        arguments = [str(field.number), *(self._type(p, owner) for p in field.entry or [field])]
        if field.has_default:
            arguments.append(f"default={self._default(field, owner)}")
        lines = bracketed(head, [*arguments, *_keywords(field, attribute)], ")", len(owner.path))
        return self._documented(lines, owner, _full_name(field))

    def _documented(self, lines: list[str], owner: Class, name: str) -> list[str]:
        text = docstring(self._comments[name])
        return pinned(lines, len(owner.path)) + (text and [*text, ""])

    def _annotation(self, field: Field, user: Class) -> str:
        if isinstance(field.type, type):
            return self._reference(field.type, user)[0]
        return self._imports.name("builtins", type(field.type.zero).__name__, self._names[user])

    def _type(self, field: Field, user: Class) -> str:
        if not isinstance(field.type, type):
            return self._imports.name("pywire", field.type.name.upper(), self._names[user])
        spelling, exists = self._reference(field.type, user)
        return spelling if exists else f"lambda: {spelling}"

    def _reference(self, cls: type, user: Class) -> tuple[str, bool]:
        """What a class is called in the body of `user`, and whether it exists when that runs."""
        target = self._classes.get(full_name(cls))
        if target is None:
            return self._imported(self._bundled[full_name(cls)]), True
        if target is not user and target.path[: len(user.path)] == user.path:
            return ".".join(target.path[len(user.path) :]), True
        first, *rest = target.path
        exists = first in self._defined
        if first in self._names[user]:
            first = self._aliases.setdefault(first, self._imports.unused(f"{first}_class"))
        return ".".join([first, *rest]), exists

    def _imported(self, cls: type) -> str:
        return f"{self._imports.module(cls.__module__.rpartition('.')[0])}.{cls.__qualname__}"

    def _default(self, field: Field, user: Class) -> str:
        value: Any = field.default
        if isinstance(field.scalar, EnumSchema):
            enum, exists = self._reference(field.type, user)
            if not exists:
                cast = self._imports.name("typing", "cast", self._names[user])
                return f'{cast}("{enum}", {value:d})'
            name, declared = field.scalar.names[value], self._classes.get(field.scalar.name)
            return f"{enum}.{declared.attributes[name] if declared else name}"
        if isinstance(value, float) and field.scalar:
            if not math.isfinite(value):
                return f'{self._imports.name("builtins", "float", self._names[user])}("{value}")'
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
