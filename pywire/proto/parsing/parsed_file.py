"""`File`: the descriptor of one file and, if it was parsed, the `SourceTokens` that it came from.

A part of a descriptor, such as a `FieldDescriptorProto`, is called a node. Nodes cannot be hashed,
so what is noted about one is kept under its `id`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from pywire.errors import SchemaError
from pywire.model.scalars import INT32
from pywire.proto.linking.features import PROTO2
from pywire.proto.parsing.tokens import Tokens
from pywire.schemas.google.descriptor import FileDescriptorProto


class Option(NamedTuple):
    """`name = value`, before the name is looked up. The numbers are indices of tokens."""

    parts: list[str]
    """The steps of the name. That of an extension keeps its parentheses."""
    at: int
    value_at: int
    is_statement: bool
    """Whether it follows the keyword `option`, and so can have comments."""


class Statement(NamedTuple):
    """A run of tokens that has a location: a whole statement, or one item of a list in one."""

    node: Any
    steps: tuple[str | int, ...]
    """For a statement with no node of its own, the way from `node` to what it fills in."""
    last: int
    """The index of its last token."""


class SourceTokens(Tokens):
    """The tokens of a file, and what the parser notes about them beside the descriptor."""

    def __init__(self, path: str, source: str) -> None:
        super().__init__(path, source)
        self.edition = PROTO2
        self.places: dict[tuple[int, str], int] = {}
        self.options: dict[int, list[Option]] = {}
        self.statements: dict[int, Statement] = {}
        """By their first tokens."""

    def mark(self, node: object, part: str) -> None:
        """Note that the next token is this part of `node`, for an error to point to."""
        self.places[id(node), part] = self.at

    def read_name(self, node: Any, kind: str) -> None:
        """Read the name of `node`. `kind` says in an error what that is."""
        self.mark(node, "name")
        node.name = self.name(f"the name of {kind}")

    def read_number(self, node: Any) -> None:
        """Read the `= number` of a field or an enum member."""
        self.expect("=")
        self.mark(node, "number")
        node.number = self.scalar(INT32)

    def add_statement(self, first: int, node: object, *steps: str | int) -> None:
        """Note the statement that has just ended."""
        self.statements[first] = Statement(node, steps, self.at - 1)


class File:
    """One file. `path` is what errors call it, and `name` is what imports call it."""

    def __init__(
        self,
        descriptor: FileDescriptorProto,
        edition: str,
        source: SourceTokens | None = None,
        *,
        bundled: bool = False,
    ) -> None:
        self.descriptor = descriptor
        self.edition = edition
        self.source = source
        self.bundled = bundled
        self.path = source.path if source else self.name

    @property
    def name(self) -> str:
        """The name in the descriptor."""
        return self.descriptor.name or ""

    @property
    def imports(self) -> list[str]:
        """The names of the files that it imports, and then of those that `import option` names."""
        return self.descriptor.dependency + self.descriptor.option_dependency

    def place(self, node: object, part: str) -> int:
        """The index of the token that has this part of `node`, or else its name."""
        places = self.source.places if self.source else {}
        return places.get((id(node), part)) or places.get((id(node), "name"), 0)

    def error(self, reason: str, node: object, part: str = "name") -> SchemaError:
        """An error that points to a part of `node`, if there is a source to point into."""
        if self.source is None:
            return SchemaError(reason, self.path)
        return self.source.error(reason, self.place(node, part))

    def import_error(self, reason: str, name: str) -> SchemaError:
        """An error that points to the import of `name`."""
        return self.error(reason, self.descriptor, f"import {name}")
