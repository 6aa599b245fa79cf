"""What a schema file declares, before any name is resolved.

An attribute that ends in `at` is an offset into the file's text, for an error to point to.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from pywire.errors import SchemaError, locate

PROTO2, PROTO3, EDITION_2023, EDITION_2024 = "proto2", "proto3", "2023", "2024"
EDITIONS = (EDITION_2023, EDITION_2024)


class Option(NamedTuple):
    """The value of a built-in option, as it was spelt."""

    value: str
    at: int = 0


class Span(NamedTuple):
    """The numbers from `low` to `high`, both included."""

    low: int
    high: int
    at: int = 0

    def __str__(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


class Import(NamedTuple):
    """An `import` statement. `modifier` is `public`, `weak`, `option` or empty."""

    name: str
    modifier: str = ""
    at: int = 0


class Node:
    """Anything with a name. A feature is among the options as `features.name`."""

    kind: str

    def __init__(self, name: str, at: int = 0) -> None:
        self.name = name
        self.at = at
        self.options: dict[str, Option] = {}

    def flag(self, option: str) -> bool:
        """Whether a boolean option is set to true."""
        return option in self.options and self.options[option].value == "true"

    def children(self) -> list[Node]:
        """What is declared directly inside."""
        return []


class Package(Node):
    """A package, or the first parts of one's name."""

    kind = "package"


class Oneof(Node):
    """A oneof. Its members are among the fields of its message."""

    kind = "oneof"


class Field(Node):
    """A field or, if it has an `extendee`, an extension. A map's `type` is that of its values."""

    kind = "field"
    label = ""
    number = number_at = 0
    type = ""
    type_at = 0
    key = ""
    group = False
    oneof: Oneof | None = None
    extendee = ""
    extendee_at = 0
    json_name: str | None = None
    default: Any = None
    """A scalar's value, or the name of an enum's member."""
    default_at = 0


class MapEntry(Node):
    """The message that a map implies. It takes up a name, but gets no class."""

    kind = "map entry"


class Member(Node):
    """A named number of an enum."""

    kind = "enum member"
    number = number_at = 0


class Type(Node):
    """A message or an enum. `visibility` is `export`, `local` or empty."""

    def __init__(self, name: str, at: int = 0) -> None:
        super().__init__(name, at)
        self.visibility = ""
        self.reserved_numbers: list[Span] = []
        self.reserved_names: list[str] = []


class Enum(Type):
    """An enum type."""

    kind = "enum"

    def __init__(self, name: str, at: int = 0) -> None:
        super().__init__(name, at)
        self.members: list[Member] = []

    def children(self) -> list[Node]:
        return [*self.members]


class Message(Type):
    """A message type. `nested` holds its types, oneofs and the extensions declared in it."""

    kind = "message"

    def __init__(self, name: str, at: int = 0) -> None:
        super().__init__(name, at)
        self.fields: list[Field] = []
        self.nested: list[Node] = []
        self.extension_numbers: list[Span] = []

    def children(self) -> list[Node]:
        return sorted([*self.nested, *self.fields], key=lambda node: node.at)


class Method(Node):
    """An `rpc`. `types` has its request and its response, each with its offset."""

    kind = "method"
    types: tuple[tuple[str, int], ...] = ()


class Service(Node):
    """A service. It is checked, and then has no effect."""

    kind = "service"

    def __init__(self, name: str, at: int = 0) -> None:
        super().__init__(name, at)
        self.methods: list[Method] = []

    def children(self) -> list[Node]:
        return [*self.methods]


class File(Node):
    """One file. `name` is what errors call it, and `text` is empty unless it was parsed."""

    kind = "file"

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(name)
        self.text = text
        self.edition = PROTO2
        self.package = Package("")
        self.imports: list[Import] = []
        self.nested: list[Node] = []
        self.bundled = False

    def children(self) -> list[Node]:
        return self.nested

    def error(self, reason: str, at: int) -> SchemaError:
        """An error that points to an offset, if there is a text to point into."""
        line, column, _ = locate(self.text, at) if self.text else (0, 0, "")
        return SchemaError(reason, self.name, line, column)


def qualified(scope: str, name: str) -> str:
    """The full name of what is called `name` in `scope`."""
    return f"{scope}.{name}" if scope else name
