"""`Symbol`: one declaration of a schema, with its full name, its parent and its features."""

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
"""For each kind of node, the attributes that list its children, and the kind of those children."""


class Symbol:
    """One declaration. `node` is the declaration's own message in the file's descriptor.

    `kind` is a word that errors can use, such as "message" or "enum member". `name` is the full
    name. A file has the name of its package, and an extension range has the name of its message. A
    file is its own parent.
    """

    def __init__(self, kind: str, name: str, node: Any, parent: Symbol | None, file: File) -> None:
        self.kind = kind
        self.name = name
        self.node = node
        self.parent = parent or self
        self.file = file
        self.children: list[Symbol] = []
        """The declarations directly inside this one. In a message, the oneofs come first."""
        self.features: Features = DEFAULTS[file.edition]
        """The features that the declaration sets or inherits. The linker fills them in."""

    @property
    def short_name(self) -> str:
        """The last part of the full name."""
        return self.name.rpartition(".")[2]

    @property
    def is_map_entry(self) -> bool:
        """Whether this is the entry message of a map, which has a name but gets no class."""
        return self.kind == "message" and bool(self.option("map_entry"))

    @property
    def has_class(self) -> bool:
        """Whether the declaration becomes a Python class."""
        return self.kind in ("message", "enum") and not self.is_map_entry

    @property
    def fields(self) -> list[FieldSymbol]:
        """The fields of a message, without the extensions that are declared in it."""
        return [c for c in self.children if isinstance(c, FieldSymbol) and not c.node.extendee]

    def option(self, name: str) -> Any:
        """Return the value of a built-in option, or `None` if the option is not set."""
        return getattr(self.node.options, name, None)

    def error(self, reason: str, part: str = "name", node: object = None) -> SchemaError:
        """Return an error about this declaration.

        The error points to `part` of `node`. By default, that is the declaration's own name.
        """
        about = "" if self.kind == "file" else f"{self.name}: "
        return self.file.error(about + reason, node or self.node, part)


class FieldSymbol(Symbol):
    """A field or an extension. The attributes are valid only after the linker has run."""

    named: Symbol | None = None
    """The field's type, if the type is a message or an enum."""
    extendee: Symbol | None = None
    """For an extension, the message that it extends."""
    default: Any = None
    """The declared default value. For an enum, this is the member's number."""

    @property
    def scalar(self) -> Scalar[Any] | None:
        """The field's type, if the type is neither a message nor an enum."""
        return SCALAR_OF.get(self.node.type)

    @property
    def entry(self) -> list[FieldSymbol]:
        """The fields for the key and the value of a map, or `[]` if the field is not a map."""
        return self.named.fields if self.named and self.named.is_map_entry else []

    @property
    def oneof(self) -> Symbol | None:
        """The `oneof { ... }` block that the field is in, or `None`.

        A descriptor also puts each `optional` field of proto3 in a made-up oneof, which is ignored.
        """
        if self.node.oneof_index is None or self.node.proto3_optional:
            return None
        oneof: Symbol = self.parent.children[self.node.oneof_index]
        return oneof

    @property
    def is_repeated(self) -> bool:
        """Whether the field is a list or a map."""
        return self.node.label is _Label.LABEL_REPEATED

    @property
    def is_required(self) -> bool:
        """Whether the field is required, by its label or by a feature."""
        by_feature = self.features["field_presence"] == "LEGACY_REQUIRED"
        return by_feature or self.node.label is _Label.LABEL_REQUIRED

    @property
    def is_message(self) -> bool:
        """Whether the field's type is a message. A map counts, since its entries are messages."""
        return self.named is not None and self.named.kind == "message"

    @property
    def is_group(self) -> bool:
        """Whether the value is written between a start tag and an end tag, with no length."""
        by_feature = self.features["message_encoding"] == "DELIMITED"
        delimited = by_feature or self.node.type is _Type.TYPE_GROUP
        return delimited and self.is_message and not self.entry

    @property
    def is_packable(self) -> bool:
        """Whether the field is a list of numbers, bools or enums."""
        return self.is_repeated and not self.is_message and self.scalar not in (STRING, BYTES)

    @property
    def is_packed(self) -> bool:
        """Whether the list is written packed. The option `packed` wins over the feature."""
        if not self.is_packable:
            return False
        if self.option("packed") is not None:
            return bool(self.option("packed"))
        return self.features["repeated_field_encoding"] == "PACKED"

    @property
    def has_strings(self) -> bool:
        """Whether the field holds strings, either directly or as a map's keys or values."""
        return any(part.scalar is STRING for part in self.entry or [self])

    @property
    def has_presence(self) -> bool:
        """Whether an unset field can be told apart from a field that is set to zero."""
        if self.is_repeated:
            return False
        if self.node.oneof_index is not None or self.extendee or self.is_message:
            return True
        return self.features["field_presence"] != "IMPLICIT"


def symbols_of(file: File) -> Iterator[Symbol]:
    """Yield symbols for the file, its packages and its declarations, parents first.

    `package a.b;` gives two package symbols, `a` and `a.b`.
    """
    root = Symbol("file", file.descriptor.package or "", file.descriptor, None, file)
    if len(root.name) > _MAX_PACKAGE_LENGTH:
        raise root.error(f"the name of a package may have only {_MAX_PACKAGE_LENGTH} characters")
    yield root
    name = ""
    if root.name:
        for part in root.name.split("."):
            name = qualified(name, part)
            yield Symbol("package", name, root.node, root, file)
    yield from _symbols_in(root)


def _symbols_in(parent: Symbol) -> Iterator[Symbol]:
    # As in C++, a member's full name leaves out the enum: RED of `shop.Color` is `shop.RED`.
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
    """Return the full name for `name` inside `scope`. The outermost scope is the empty string."""
    return f"{scope}.{name}" if scope else name
