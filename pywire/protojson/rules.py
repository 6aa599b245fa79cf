"""The rules of reading ProtoJSON. This reader takes any tree, and knows where an error lies."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

from pywire.binary.writer import encode
from pywire.errors import EncodeError, ParseError, UnknownNameError, shown, suggestion
from pywire.model.fields import Field
from pywire.model.message import Message, blank
from pywire.model.scalars import BOOL, Scalar
from pywire.model.schema import Schema
from pywire.protojson.document import unexpected
from pywire.protojson.forms import AS_ONE_FIELD, AS_STRING, NULL_VALUE, SPECIAL, VALUE
from pywire.protojson.scalars import parse_string, parser
from pywire.wellknown import Types, find_type
from pywire.wire.limits import TOO_DEEP

M = TypeVar("M", bound=Message)

Values: TypeAlias = dict[str, Any]

_Member: TypeAlias = tuple[Field, Callable[[Any], Any] | None]
"""A field and, if it is a scalar, its parser."""

_SKIPPED = object()

_KINDS_OF_VALUE = {
    type(None): "null_value",
    bytes: "number_value",
    str: "string_value",
    bool: "bool_value",
    tuple: "struct_value",
    list: "list_value",
}


def members_of(schema: Schema) -> dict[str, _Member]:
    """The fields by each key that may name them."""
    members: dict[str, _Member] | None = schema.derived.get(members_of)
    if members is None:
        members = {
            k: (f, parser(f.scalar) if f.scalar else None) for k, f in schema.by_json_key.items()
        }
        schema.derived[members_of] = members
    return members


class Reader:
    """Turns a tree from `document.parse` into messages."""

    def __init__(self, root: type[Message], ignore_unknown: bool, registry: Types | None) -> None:
        self.root = root
        self.ignore_unknown = ignore_unknown
        self.registry = registry
        self.trail: list[int] = []
        """Where an error lies, from the inside out. It is filled as the error unwinds."""
        self.blame_key = False

    def message(self, cls: type[M], node: Any, depth: int) -> M:
        if depth < 0:
            raise ParseError(TOO_DEEP)
        message = blank(cls)
        schema = cls.__schema__
        if schema.name in SPECIAL:
            self.special(schema, message.__dict__, node, depth)
        elif type(node) is tuple:
            self.fields(schema, message.__dict__, enumerate(node), depth)
        else:
            raise unexpected(f"an object for {schema.name}", node)
        return message

    def fields(self, schema: Schema, values: Values, pairs: Iterable[Any], depth: int) -> None:
        seen: set[Field] = set()
        for index, (key, node) in pairs:
            try:
                self.member(schema, values, seen, key, node, depth)
            except (ParseError, EncodeError):
                self.trail.append(index)
                raise

    def member(
        self, schema: Schema, values: Values, seen: set[Field], key: str, node: Any, depth: int
    ) -> None:
        members = members_of(schema)
        if key not in members:
            self.unknown(f"{schema.name} has no field", key, list(members))
            return
        field, parse = members[key]
        if field in seen or field.attribute in values:
            raise self.bad_key(f"expected one value for {field.name}, found a second")
        seen.add(field)
        if node is not None or (not field.repeated and not field.entry and _takes_null(field)):
            if field.oneof:
                self.refuse_rival(schema, field, values)
            self.field(field, parse, values, node, depth)

    def refuse_rival(self, schema: Schema, field: Field, values: Values) -> None:
        for attribute in values:
            rival = schema.by_attribute.get(attribute)
            if rival and rival.oneof == field.oneof:
                found = f"{rival.name} and {field.name}"
                raise self.bad_key(
                    f"expected one member of the oneof {field.oneof!r}, found {found}"
                )

    def field(self, field: Field, parse: Any, values: Values, node: Any, depth: int) -> None:
        index = key = None
        try:
            if field.entry:
                if type(node) is not tuple:
                    raise unexpected("an object", node)
                if node and depth < 1:
                    raise ParseError(TOO_DEEP)
                value: Any = {}
                for index, (key, item) in enumerate(node):  # noqa: B007
                    key = self.map_key(field.entry[0].type, key, value)
                    if (element := self.element(field, parse, item, depth - 1)) is not _SKIPPED:
                        value[key] = element
            elif field.repeated:
                if type(node) is not list:
                    raise unexpected("an array", node)
                value = []
                for index, item in enumerate(node):
                    key = index
                    if (element := self.element(field, parse, item, depth)) is not _SKIPPED:
                        value.append(element)
            elif (value := self.element(field, parse, node, depth)) is _SKIPPED:
                return
        except (ParseError, EncodeError) as error:
            error.within(field.step(key))
            self.trail += [] if index is None else [index]
            raise
        values[field.attribute] = value

    def element(self, field: Field, parse: Any, node: Any, depth: int) -> Any:
        if parse is None:
            return self.message(field.type, node, depth - 1)
        try:
            return parse(node)
        except UnknownNameError:
            if self.ignore_unknown:
                return _SKIPPED
            raise

    def map_key(self, scalar: Scalar[Any], text: str, entries: dict[Any, Any]) -> Any:
        self.blame_key = True
        node = {"true": True, "false": False}.get(text, text) if scalar is BOOL else text
        key = parser(scalar)(node)
        if key in entries:
            raise ParseError(f"expected one value for the key {shown(key)}, found a second")
        self.blame_key = False
        return key

    def special(self, schema: Schema, values: Values, node: Any, depth: int) -> None:
        """Read a well-known type that has a form of its own."""
        if schema.name in AS_STRING:
            values.update(AS_STRING[schema.name][1](parse_string(node)))
        elif schema.name in AS_ONE_FIELD or schema.name == VALUE:
            name = AS_ONE_FIELD.get(schema.name) or _KINDS_OF_VALUE[type(node)]
            self.field(*members_of(schema)[name], values, node, depth)
        elif type(node) is not tuple:
            raise unexpected(f"an object for {schema.name}", node)
        elif node:
            self.any(values, list(enumerate(node)), depth)

    def any(self, values: Values, pairs: list[Any], depth: int) -> None:
        """`@type`, and beside it the fields of the message, or its special form under `value`."""
        urls = [node for _, (key, node) in pairs if key == "@type"]
        if len(urls) != 1:
            raise ParseError(f'expected one "@type" in an Any, found {len(urls)}')
        url = parse_string(urls[0])
        cls = find_type(url, self.root, self.registry) if "/" in url else None
        if cls is None:
            raise ParseError(f"no schema is known for the type {shown(url)}")
        if depth < 1:
            raise ParseError(TOO_DEEP)
        inner = blank(cls)
        rest = [pair for pair in pairs if pair[1][0] != "@type"]
        if cls.__schema__.name in SPECIAL:
            self.wrapped(inner, rest, depth - 1)
        else:
            self.fields(cls.__schema__, inner.__dict__, rest, depth - 1)
        value = encode(inner, deterministic=True, partial=True, max_depth=depth)
        values.update(type_url=url, value=value)

    def wrapped(self, inner: Message, pairs: list[Any], depth: int) -> None:
        if (count := sum(key == "value" for _, (key, _) in pairs)) != 1:
            raise ParseError(f'expected one "value" beside "@type", found {count}')
        for index, (key, node) in pairs:
            try:
                if key == "value":
                    self.special(inner.__schema__, inner.__dict__, node, depth)
                else:
                    self.unknown("this Any has no field", key, ["value"])
            except (ParseError, EncodeError):
                self.trail.append(index)
                raise

    def unknown(self, complaint: str, name: str, known: list[str]) -> None:
        if not self.ignore_unknown:
            self.blame_key = True
            raise UnknownNameError(f"{complaint} {shown(name)}{suggestion(name, known)}")

    def bad_key(self, reason: str) -> ParseError:
        self.blame_key = True
        return ParseError(reason)


def _takes_null(field: Field) -> bool:
    """For any other field, null means unset."""
    schema = getattr(field.type, "__schema__", None)
    return schema is not None and schema.name in (VALUE, NULL_VALUE)
