"""Finds where each field and value is in a text, so that `editing` can change one of them.

The text must be known to be valid: this module follows the grammar without checking it.
"""

from __future__ import annotations

from typing import NamedTuple

from pywire.text.cursor import CLOSERS, SEPARATORS
from pywire.text.tokens import END, STRING_STARTS, located_tokens


class WrittenValue(NamedTuple):
    """A scalar, or a message with its braces, which is written at `text[start:end]`."""

    start: int
    end: int
    fields: list[WrittenField]
    """The fields of a message. A scalar has none."""


class WrittenField(NamedTuple):
    """A field's name with its value or its list of values. `end` is after any `,` or `;`."""

    name: str
    start: int
    end: int
    values: list[WrittenValue]
    brackets: tuple[int, int] | None
    """If the values are a list in square brackets, the start and the end of that list."""


def outline(text: str) -> list[WrittenField]:
    """Return the fields at the top level of a text. Each holds the fields nested inside it."""
    return _Outliner(text).fields()


def comments_in(text: str) -> list[str]:
    """Return the comments in a text. Part of a text will do, if no token is cut in two."""
    comments, position = [], 0
    for token, start in located_tokens(text):
        gap = text[position : len(text) if token == END else start]
        lines = gap.replace("\r", "\n").split("\n")
        comments += [line[line.index("#") :] for line in lines if "#" in line]
        position = start + len(token)
    return comments


class _Outliner:
    """Reads fields and values from a text. `token` is the next token, and `start` its position."""

    def __init__(self, text: str) -> None:
        self._tokens = located_tokens(text)
        self.token, self.start = next(self._tokens)
        self.end = 0
        """Where the last token that was taken ends."""

    def take(self) -> str:
        taken, self.end = self.token, self.start + len(self.token)
        self.token, self.start = next(self._tokens)
        return taken

    def fields(self) -> list[WrittenField]:
        fields = []
        while self.token not in CLOSERS.values():
            fields.append(self.field())
        return fields

    def field(self) -> WrittenField:
        start, name = self.start, self.take()
        while name.startswith("[") and not name.endswith("]"):
            name += self.take()
        if self.token == ":":
            self.take()
        values, brackets = [], None
        if self.token == "[":
            opening = self.start
            while self.take() != "]":  # This takes the `[`, each `,` and the `]`.
                if self.token != "]":
                    values.append(self.value())
            brackets = opening, self.end
        else:
            values.append(self.value())
        if self.token in SEPARATORS:
            self.take()
        return WrittenField(name, start, self.end, values, brackets)

    def value(self) -> WrittenValue:
        start, first, fields = self.start, self.take(), []
        if first in CLOSERS:
            fields = self.fields()
            self.take()
        elif first == "-":
            self.take()
        elif first.startswith(STRING_STARTS):
            while self.token.startswith(STRING_STARTS):
                self.take()
        return WrittenValue(start, self.end, fields)
