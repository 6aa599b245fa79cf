"""Prints a schema as Python modules with the dataclasses that a person would write.

The order of the declarations and their comments come from the descriptors. The behaviour of each
field comes from the class that was loaded from those descriptors, because loading has already
applied the file's syntax, options and features.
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
from pywire.proto.export.as_python.classes import ClassPlan, lay_out
from pywire.proto.export.as_python.imports import FUTURE
from pywire.proto.export.as_python.layout import (
    bracketed,
    docstring,
    indented,
    joined,
    lint_comment,
    literal,
    nested_item,
    with_fmt_skip,
)
from pywire.proto.export.as_python.references import PackageLayout, Reference, References
from pywire.proto.export.as_python.services import ServicePrinter, name_services
from pywire.proto.export.gathering import gather
from pywire.proto.export.outline import Outline, comment_lines
from pywire.schemas.google import FileDescriptorProto
from pywire.text.formatters import text_formatter

SUMMARY_START = "The schema of"
"""The first words of the docstring of each printed module."""


def python_source(
    files: Sequence[FileDescriptorProto],
    roots: Container[str],
    registry: Registry,
    bundled: Mapping[str, type],
) -> str:
    """Return the source of a module with the types of the files in `roots`, and those they use.

    A type that none of `files` declares is imported from pywire. `bundled` maps the full names of
    those types to their classes.
    """
    own = [file for file in files if file.name in roots]
    imported = [file for file in files if file.name not in roots]
    comments = {name: lines for file in own + imported for name, lines in comments_in(file)}
    parts = [part for file in own for part in Outline(file).top.walk()]
    # An extension is printed as a field of the class that it extends, so that class is wanted.
    names = [getattr(part.descriptor, "extendee", "") or part.name for part in parts]
    names = [name.removeprefix(".") for name in names]
    services = [registry.services[name] for name in names if name in registry.services]
    wanted = [registry[name] for name in names if name in registry]
    needed = set(map(full_name, gather(wanted + services))) & registry.keys()
    top = lay_out(classes_for(needed, registry, bundled, comments))
    summary = f"{SUMMARY_START} {', '.join(file.name or '' for file in own)}."
    no_package = PackageLayout("", {}, {})
    return ModulePrinter(top, services, bundled, comments, no_package).module(summary)


def classes_for(
    needed: Container[str],
    registry: Registry,
    bundled: Mapping[str, type],
    comments: Mapping[str, list[str]],
) -> dict[str, ClassPlan]:
    """Return the classes to print for the full names in `needed`.

    A class in `bundled` is printed only if the schema adds extensions to that class. `comments` has
    a key for each declaration in the printed files, in the order of declaration.
    """
    classes = {}
    for name in filter(needed.__contains__, [*comments, *bundled]):
        schema, base = registry[name].__schema__, bundled.get(name)
        fields = [f for f in getattr(schema, "fields", ()) if _full_name(f) in comments]
        if fields or not base:
            classes[name] = ClassPlan(schema, fields, base)
    return classes


def comments_in(file: FileDescriptorProto) -> Iterator[tuple[str, list[str]]]:
    """Yield the full name of each declaration in a file, with the lines of its comments."""
    outline = Outline(file)
    for part in outline.top.walk():
        place = outline.location(part.path)
        texts = place.leading_comments, place.trailing_comments
        yield part.name, joined(map(comment_lines, texts), 1)


def _full_name(field: Field) -> str:
    return field.extension or f"{full_name(field.owner)}.{field.name}"


class ModulePrinter:
    """Prints one module: the classes in `top`, with those nested in them, and `services`."""

    def __init__(
        self,
        top: Sequence[ClassPlan],
        services: Sequence[Service],
        bundled: Mapping[str, type],
        comments: Mapping[str, list[str]],
        package: PackageLayout,
    ) -> None:
        self._comments = comments
        self._top = top
        self._module = package.module
        names = {FUTURE, *(each.path[0] for each in top)}
        self._services = name_services(services, names)
        own = [inner for each in top for inner in each.walk()]
        own += [each.servicer for each in self._services]
        self._references = References(own, bundled, names, package)
        self._imported = self._references.imported
        # RUF009 forbids calls as dataclass defaults. ruff does not know that pywire's `field`
        # returns a `dataclasses.field`.
        self._rules = {"RUF009"}

    def module(self, summary: str) -> str:
        """Return the source of the module, with `summary` as its docstring."""
        statements = {}
        for each in self._top:
            statements[each.path[0]] = self._class(each, None)
            self._references.defined.add(each.path[0])
        for names in self._services:
            text = self._docstring(names.service.name, "method", names.service.methods)
            printer = ServicePrinter(names, self._references, self._comments)
            statements[names.variable] = printer.lines(text)
        if self._module != self._module.lower():
            self._rules.add("N999")  # The name of the file has a capital letter.
        if self._references.imports.siblings:
            self._rules.add("I001")  # The order of relative imports depends on ruff's settings.
        for name, alias in self._references.aliases.items():
            statements[name] += ["", "", *with_fmt_skip([f"{alias} = {name}"], 0)]
        body = joined([self._references.imports.lines(), *statements.values()], 2)
        if not statements:
            body = ["__all__: list[str] = []"]  # Tells `load_source` that it is empty on purpose.
        head = docstring(textwrap.wrap(summary, 80, break_long_words=False))
        lines = joined([head, [lint_comment(head + body, self._rules)], body], 1)
        return "".join(f"{line}\n" for line in lines)

    def _class(self, each: ClassPlan, outer: ClassPlan | None) -> list[str]:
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
        if lines and not lines[-1]:
            lines.pop()  # The blank line after the last docstring.
        body = joined([text, *nested, lines], 1)
        return self._heading(each, outer) + indented(body or ["pass"])

    def _heading(self, each: ClassPlan, outer: ClassPlan | None) -> list[str]:
        """Return the decorator and the `class ...:` lines of a class that is nested in `outer`."""
        schema = each.schema
        lines, keywords = [], []
        if schema.name != each.path[-1]:
            keywords.append(f'name="{schema.name}"')
        if isinstance(schema, EnumSchema):
            base = self._imported("pywire.Enum", outer)
            if schema.closed:
                keywords.append("closed=True")
        else:
            lines.append(f"@{self._imported('dataclasses.dataclass', outer)}(kw_only=True)")
            if each.base:
                base = self._references.bundled(each.base)
            else:
                base = self._imported("pywire.Message", outer)
                if reserved := [self._reserved(item, outer) for item in schema.reserved]:
                    keywords.append(nested_item("reserved=[", reserved, "]", len(each.path)))
                if schema.message_set:
                    keywords.append("message_set=True")
        head = f"class {each.path[-1]}("
        return lines + bracketed(head, [base, *keywords], "):", len(each.path) - 1)

    def _reserved(self, item: int | range | str, outer: ClassPlan | None) -> str:
        if not isinstance(item, range):
            return literal(item) if isinstance(item, str) else str(item)
        if len(item) == 1:
            return str(item.start)
        return f"{self._imported('builtins.range', outer)}({item.start}, {item.stop})"

    def _docstring(self, name: str, kind: str, parts: Iterable[str]) -> list[str]:
        """Return the docstring of the type or service `name`, with the comments of its `parts`.

        The parts are oneofs or methods, as `kind` says. They have no statements of their own, so
        their comments go into this docstring.
        """
        paragraphs = [self._comments[name]]
        for part in parts:
            if comment := self._comments[f"{name}.{part}"]:
                paragraphs.append([f"The {kind} `{part}`:", *comment])
        return docstring(joined(paragraphs, 1))

    def _member(self, enum: ClassPlan, name: str) -> list[str]:
        schema, attribute = enum.schema, enum.attributes[name]
        number = int(schema.by_name[name])
        keywords = [] if attribute == name else [f'name="{name}"']
        if schema.names[number] != name:
            self._rules.add("PIE796")  # An alias.
        elif schema.json_names[number] != name:
            keywords.append(f"json_name={literal(schema.json_names[number])}")
        lines = [f"{attribute} = {number}"]
        if keywords:
            head = f"{attribute} = {self._imported('pywire.enum_value', enum)}("
            lines = bracketed(head, [str(number), *keywords], ")", len(enum.path))
        return self._documented(lines, enum, f"{schema.name}.{name}")

    def _field(self, owner: ClassPlan, field: Field) -> list[str]:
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

    def _documented(self, lines: list[str], owner: ClassPlan, name: str) -> list[str]:
        """Return the lines of a field or member, followed by its comments as a docstring."""
        lines = with_fmt_skip(lines, len(owner.path))
        text = docstring(self._comments[name])
        return [*lines, *text, ""] if text else lines

    def _reference(self, field: Field, user: ClassPlan) -> Reference:
        """Return a reference to the class of a field's values, for use inside `user`.

        For an extension, the import is put off until first use. The module of the extension's type
        may import this module, and importing it at once would be circular.
        """
        return self._references.declared(field.type, user, defer=bool(field.extension))

    def _annotation(self, field: Field, user: ClassPlan) -> str:
        if isinstance(field.type, type):
            return self._reference(field, user).text
        return self._imported(f"builtins.{type(field.type.zero).__name__}", user)

    def _type(self, field: Field, user: ClassPlan) -> str:
        """Return the argument that gives a field's type: `INT32`, `Order` or `lambda: Order`."""
        if not isinstance(field.type, type):
            return self._imported(f"pywire.{field.type.name.upper()}", user)
        text, exists, deferred = self._reference(field, user)
        if deferred:
            text = self._imported("importlib.import_module", user) + deferred
        return text if exists else f"lambda: {text}"

    def _default(self, field: Field, user: ClassPlan) -> str:
        value = field.default
        if isinstance(field.scalar, EnumSchema):
            enum, exists, _ = self._reference(field, user)
            # The enum class is not defined yet, and a default cannot be a lambda. So print the
            # member's number, with a cast for type checkers.
            if not exists:
                return f'{self._imported("typing.cast", user)}("{enum}", {value:d})'
            name, declared = field.scalar.names[value], self._references.printed(field.scalar.name)
            return f"{enum}.{declared.attributes[name] if declared else name}"
        if isinstance(value, float) and field.scalar:
            if not math.isfinite(value):
                return f'{self._imported("builtins.float", user)}("{value}")'
            return repr(float(text_formatter(field.scalar)(value))).replace("+", "")
        return literal(value) if isinstance(value, (str, bytes)) else repr(value)


def _keywords(field: Field, attribute: str) -> Iterator[str]:
    """Yield the keyword arguments that a field's declaration needs, other than `default=`."""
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
