"""A cursor over the tokens of a `.proto` file. Its literals are close to the text format's."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from pywire.errors import ParseError, SchemaError
from pywire.proto.tree import File
from pywire.text.literals import (
    NUMBER_PATTERN,
    STRING_PATTERN,
    escape,
    parse_float,
    parse_integer,
    parse_string,
)
from pywire.text.tokens import describe

T = TypeVar("T")

NAME, NUMBER, QUOTED = "name", "number", "quoted"

_TOKEN = re.compile(
    r"\s*(?:(?P<comment>//.*|/\*(?s:.*?)\*/)"
    rf"|(?P<{NAME}>[A-Za-z_]\w*)"
    rf"|(?P<{NUMBER}>(?=\.?[0-9]){NUMBER_PATTERN})"
    rf"|(?P<{QUOTED}>{STRING_PATTERN})"
    r"|(?P<symbol>/\*|.|\Z))",
    re.ASCII,
)

# What protoc takes in a string and the text format does not: escaped surrogates, octal escapes
# above 255, and bytes that are not UTF-8. A doubled backslash is matched so that it starts none.
_LAX_SPELLING = re.compile(
    r"((?:\\u[dD][89a-fA-F][0-9a-fA-F]{2})+)|\\([4-7][0-7]{2})|([\udc80-\udcff])|\\\\"
)


class Tokens:
    """`text`, `kind` and `at` describe the next token. At the end of the file, `text` is empty."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.text, self.kind, self.at = self._scan(0)

    def take(self) -> str:
        """Return the next token, and move past it."""
        text = self.text
        self.text, self.kind, self.at = self._scan(self.at + len(text))
        return text

    def peek(self) -> str:
        """The token after the next one."""
        return self._scan(self.at + len(self.text))[0]

    def accept(self, text: str) -> bool:
        """Move past the next token if it is `text`."""
        return self.text == text and bool(self.take())

    def expect(self, *choices: str) -> str:
        """The next token, which must be one of `choices`."""
        if self.text not in choices:
            raise self.expected(" or ".join(map(repr, choices)))
        return self.take()

    def expected(self, what: str) -> SchemaError:
        """The error for a next token that is not `what`."""
        return self.file.error(f"expected {what}, found {describe(self.text)}", self.at)

    def name(self, what: str) -> str:
        """An identifier. `what` says in an error what it is for."""
        if self.kind != NAME:
            raise self.expected(what)
        return self.take()

    def dotted_name(self, what: str) -> str:
        """Identifiers joined by dots."""
        parts = [self.name(what)]
        while self.accept("."):
            parts.append(self.name(what))
        return ".".join(parts)

    def type_name(self) -> str:
        """A dotted name, which starts with a dot if it is a full one."""
        return ("." if self.accept(".") else "") + self.dotted_name("the name of a type")

    def integer(self) -> int:
        """An integer with its sign."""
        sign = -1 if self.accept("-") else 1
        return sign * self._literal(NUMBER, "an integer", parse_integer)

    def real(self) -> float:
        """Any number with its sign, `inf` and `nan` among them."""
        negative = self.accept("-")
        kind = NAME if self.text in ("inf", "nan") else NUMBER
        value = self._literal(kind, "a number", _parse_real)
        return -value if negative else value

    def data(self) -> bytes:
        """Quoted strings that follow one another, joined."""
        parts: list[bytes] = []
        while not parts or self.kind == QUOTED:
            parts.append(self._literal(QUOTED, "a quoted string", _parse_lax_string))
        return b"".join(parts)

    def string(self) -> str:
        """As `data`, but as text."""
        return self.data().decode("utf-8", "surrogateescape")

    def _literal(self, kind: str, what: str, parse: Callable[[str], T]) -> T:
        if self.kind != kind:
            raise self.expected(what)
        at = self.at
        try:
            return parse(self.take())
        except ParseError as error:
            raise self.file.error(error.reason, at) from None

    def _scan(self, position: int) -> tuple[str, str, int]:
        while True:
            match = _TOKEN.match(self.file.text, position)
            assert match and match.lastgroup
            kind, position = match.lastgroup, match.end()
            if match[kind] == "/*":
                raise self.file.error("this comment is never closed", match.start(kind))
            if kind != "comment":
                return match[kind], kind, match.start(kind)


def _parse_real(token: str) -> float:
    if not re.fullmatch(r"0[xX]\w+|0\d+", token):
        return parse_float(token)
    value = parse_integer(token)
    if value.bit_length() > 64:
        raise ParseError("expected an octal or hexadecimal number that fits 64 bits")
    return float(value)


def _parse_lax_string(token: str) -> bytes:
    return parse_string(_LAX_SPELLING.sub(_respell, token))


def _respell(match: re.Match[str]) -> str:
    surrogates, octal, byte = match.groups()
    if surrogates:
        text = bytes.fromhex(surrogates.replace("\\u", "")).decode("utf-16-be", "surrogatepass")
        return escape(text.encode("utf-8", "surrogatepass"))
    if octal or byte:
        return escape(bytes([(int(octal, 8) if octal else ord(byte)) & 0xFF]))
    return match[0]
