"""`File` holds the descriptor of one file, and the file's tokens if it was parsed from text.

A message inside a descriptor, such as a `FieldDescriptorProto`, is called a node. Nodes cannot be
hashed, so notes about a node are stored under the node's `id`.
"""

from __future__ import annotations

import os
from collections.abc import Container
from typing import Any, NamedTuple

from pywire.errors import SchemaError
from pywire.model.scalars import INT32
from pywire.proto.linking.features import PROTO2
from pywire.proto.parsing.tokens import Tokens
from pywire.schemas.google.descriptor import FileDescriptorProto


class Option(NamedTuple):
    """An option, `name = value`, whose name has not been looked up yet.

    `at` and `value_at` are the indices of the first tokens of the name and of the value.
    """

    parts: list[str]
    """The name, split at its dots. An extension keeps its parentheses: `["(a.http)", "get"]`."""
    at: int
    value_at: int
    is_statement: bool
    """Whether the option follows the keyword `option`. Only such options can have comments."""


class Statement(NamedTuple):
    """A statement, or one item of a list in a statement, whose position is to be recorded."""

    node: Any
    steps: tuple[str | int, ...]
    """The field names and list indices that lead from `node` to the value that the statement sets.

    An example is `("dependency", 0)` for the first import. If the statement declares `node` itself,
    this is empty.
    """
    last: int
    """The index of the statement's last token."""


class SourceTokens(Tokens):
    """The tokens of a file, with the parser's notes that have no place in the descriptor."""

    def __init__(self, path: str, source: str) -> None:
        super().__init__(path, source)
        self.edition = PROTO2
        self.places: dict[tuple[int, str], int] = {}
        """The index of a token, by the `id` of a node and a part of the node such as "number"."""
        self.options: dict[int, list[Option]] = {}
        """The options that are written for each node, by the node's `id`."""
        self.statements: dict[int, Statement] = {}
        """The statements, by the index of their first token."""

    def mark(self, node: object, part: str) -> None:
        """Note that the next token is this part of `node`, for an error to point to."""
        self.places[id(node), part] = self.at

    def read_name(self, node: Any, kind: str) -> None:
        """Read the name of `node`. `kind`, such as "a field", describes the node in an error."""
        self.mark(node, "name")
        node.name = self.name(f"the name of {kind}")

    def read_number(self, node: Any) -> None:
        """Read the `= number` of a field or an enum member."""
        self.expect("=")
        self.mark(node, "number")
        node.number = self.scalar(INT32)

    def start_statement(self, keyword: str) -> int:
        """Read the keyword that starts a statement, and return the index of that token."""
        self.expect(keyword)
        return self.at - 1

    def add_statement(self, first: int, node: object, *steps: str | int) -> None:
        """Note the statement that starts at the token `first`, and has just been read."""
        self.statements[first] = Statement(node, steps, self.at - 1)


class File:
    """One file of a schema. Errors refer to the file by `path`, and imports by `name`.

    `source` is `None` for a file from a descriptor set, and for a file that is bundled with pywire.
    """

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
        """The names of the imported files. Those of `import option` statements come last."""
        return self.descriptor.dependency + self.descriptor.option_dependency

    def place(self, node: object, part: str) -> int:
        """Return the index of the token for a part of `node`, such as "number".

        If that part was not marked, return the index of the node's name, or else 0.
        """
        places = self.source.places if self.source else {}
        return places.get((id(node), part)) or places.get((id(node), "name"), 0)

    def error(self, reason: str, node: object, part: str = "name") -> SchemaError:
        """Return an error with the line and the column of a part of `node`, such as its "number".

        If the file was not parsed from text, the error gives only the file's path.
        """
        if self.source is None:
            return SchemaError(reason, self.path)
        return self.source.error(reason, self.place(node, part))

    def import_error(self, reason: str, name: str) -> SchemaError:
        """Return an error that points to the import of `name`."""
        return self.error(reason, self.descriptor, f"import {name}")


def unused_file_name(name: str, taken: Container[str]) -> str:
    """Return `name`, with a number if it is taken: `a.proto`, then `a_2.proto`, and so on."""
    stem, suffix = os.path.splitext(name)
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}{suffix}"
    return name
