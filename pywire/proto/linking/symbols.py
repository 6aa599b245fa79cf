"""`Symbol`: a declaration in its place, with its full name and what it inherits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.errors import SchemaError
from pywire.model.scalars import BYTES, STRING, Scalar
from pywire.proto.linking.features import DEFAULTS, Features
from pywire.proto.parsing.implied_parts import SCALAR_OF
from pywire.proto.parsing.parsed_file import File
from pywire.schemas.google.descriptor import FieldDescriptorProto

_Label, _Type = FieldDescriptorProto.Label, FieldDescriptorProto.Type

_MAX_PACKAGE_LENGTH = 511  # As in protoc.

_CONTENTS = {
    "file": {
        "message_type": "message",
        "enum_type": "enum",
        "service": "service",
        "extension": "field",
    },
    "message": {
        "oneof_decl": "oneof",
        "field": "field",
        "nested_type": "message",
        "enum_type": "enum",
        "extension": "field",
        "extension_range": "extension range",
    },
    "enum": {"value": "enum member"},
    "service": {"method": "method"},
}
"""For each kind of node, the lists in it and the kind of their elements."""


class Symbol:
    """A node of a descriptor. `kind` says which, in words that an error can use.

    A file has the name of its package, and an extension range that of its message.
    """

    def __init__(self, kind: str, name: str, node: Any, parent: Symbol | None, file: File) -> None:
        self.kind = kind
        self.name = name
        self.node = node
        self.parent = parent or self
        self.file = file
        self.children: list[Symbol] = []
        """What it declares. Those of a message start with its oneofs."""
        self.features: Features = DEFAULTS[file.edition]
        """The linker puts here those that the declaration sets or inherits."""

    @property
    def short_name(self) -> str:
        """The last part of the full name."""
        return self.name.rpartition(".")[2]

    @property
    def is_map_entry(self) -> bool:
        """Whether it is the message that a map implies. That takes up a name, but gets no class."""
        return self.kind == "message" and bool(self.option("map_entry"))

    @property
    def has_class(self) -> bool:
        """Whether it becomes a class."""
        return self.kind in ("message", "enum") and not self.is_map_entry

    @property
    def fields(self) -> list[FieldSymbol]:
        """The fields of a message, without the extensions that are declared in it."""
        return [c for c in self.children if isinstance(c, FieldSymbol) and not c.node.extendee]

    def option(self, name: str) -> Any:
        """The value of a built-in option, or `None`."""
        return getattr(self.node.options, name, None)

    def error(self, reason: str, part: str = "name", node: object = None) -> SchemaError:
        """An error about this declaration. It points to a part of its node, or of another."""
        about = "" if self.kind == "file" else f"{self.name}: "
        return self.file.error(about + reason, node or self.node, part)


class FieldSymbol(Symbol):
    """A field or an extension. Its properties hold once the linker has been through it."""

    named: Symbol | None = None
    """Its type, if that is a message or an enum."""
    extendee: Symbol | None = None
    default: Any = None
    """The value of its default; for an enum, the number."""

    @property
    def scalar(self) -> Scalar[Any] | None:
        """Its type, if that is neither a message nor an enum."""
        return SCALAR_OF.get(self.node.type)

    @property
    def entry(self) -> list[FieldSymbol]:
        """The key and the value of a map. For any other field it is empty."""
        return self.named.fields if self.named and self.named.is_map_entry else []

    @property
    def oneof(self) -> Symbol | None:
        """Its oneof, unless that is only the one which proto3's `optional` implies."""
        if self.node.oneof_index is None or self.node.proto3_optional:
            return None
        oneof: Symbol = self.parent.children[self.node.oneof_index]
        return oneof

    @property
    def is_repeated(self) -> bool:
        """Whether it is a list or a map."""
        return self.node.label is _Label.LABEL_REPEATED

    @property
    def is_required(self) -> bool:
        """Whether it is required, by its label or by a feature."""
        by_feature = self.features["field_presence"] == "LEGACY_REQUIRED"
        return by_feature or self.node.label is _Label.LABEL_REQUIRED

    @property
    def is_message(self) -> bool:
        """Whether its type is a message, as that of a map is too."""
        return self.named is not None and self.named.kind == "message"

    @property
    def is_group(self) -> bool:
        """Whether it is written between a start tag and an end tag."""
        by_feature = self.features["message_encoding"] == "DELIMITED"
        delimited = by_feature or self.node.type is _Type.TYPE_GROUP
        return delimited and self.is_message and not self.entry

    @property
    def is_packable(self) -> bool:
        """Whether it is a list of numbers, bools or enums."""
        return self.is_repeated and not self.is_message and self.scalar not in (STRING, BYTES)

    @property
    def is_packed(self) -> bool:
        """Whether it is written packed, by its option or by a feature."""
        chosen, by_feature = self.option("packed"), self.features["repeated_field_encoding"]
        return self.is_packable and (by_feature == "PACKED" if chosen is None else chosen)

    @property
    def has_strings(self) -> bool:
        """Whether it is of strings, or is a map whose keys or values are."""
        return any(part.scalar is STRING for part in self.entry or [self])

    @property
    def has_presence(self) -> bool:
        """Whether it tells unset from zero."""
        always = self.node.oneof_index is not None or self.extendee or self.is_message
        return not self.is_repeated and bool(
            always or self.features["field_presence"] != "IMPLICIT"
        )


def symbols_of(file: File) -> Iterator[Symbol]:
    """The file, its packages, and then all that it declares, each before what is in it."""
    root = Symbol("file", file.descriptor.package or "", file.descriptor, None, file)
    if len(root.name) > _MAX_PACKAGE_LENGTH:
        raise root.error(f"the name of a package may have only {_MAX_PACKAGE_LENGTH} characters")
    yield root
    name = ""
    for part in root.name.split(".") if root.name else ():
        name = qualified(name, part)
        yield Symbol("package", name, root.node, root, file)
    yield from _symbols_in(root)


def _symbols_in(parent: Symbol) -> Iterator[Symbol]:
    # As in C++, the members of an enum are its siblings.
    scope = parent.parent.name if parent.kind == "enum" else parent.name
    for attribute, kind in _CONTENTS[parent.kind].items():
        cls = FieldSymbol if kind == "field" else Symbol
        for node in getattr(parent.node, attribute):
            name = scope if kind == "extension range" else qualified(scope, node.name or "")
            symbol = cls(kind, name, node, parent, parent.file)
            parent.children.append(symbol)
            yield symbol
            if kind in _CONTENTS:
                yield from _symbols_in(symbol)


def qualified(scope: str, name: str) -> str:
    """The full name of what is called `name` in `scope`."""
    return f"{scope}.{name}" if scope else name
