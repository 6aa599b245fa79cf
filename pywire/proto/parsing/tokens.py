"""A cursor over the tokens of a `.proto` file. Its literals are close to the text format's."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from pywire.errors import EncodeError, ParseError, SchemaError, locate
from pywire.model.scalars import BOOL, BYTES, FLOAT, Float, Integer, Scalar
from pywire.text.literals import (
    NUMBER_PATTERN,
    STRING_PATTERN,
    escape,
    parse_float,
    parse_integer,
    parse_string,
)
from pywire.text.tokens import describe
from pywire.wire import round_to_float32

T = TypeVar("T")

COMMENT_PATTERN = r"//.*|/\*[^*/]*(?:(?:\*(?!/)|/(?!\*))[^*/]*)*\*/"
"""As in protoc, a block comment may not hold `/*`."""

# A faulty block comment takes the rest of the text, and so is the last token.
_TOKEN = re.compile(
    rf"\s*(?:(?:{COMMENT_PATTERN})\s*)*"
    rf"([A-Za-z_]\w*|(?=\.?[0-9]){NUMBER_PATTERN}|{STRING_PATTERN}|/\*(?s:.*)|.|\Z)",
    re.ASCII,
)

# What protoc takes in a string and the text format does not: escaped surrogates, octal escapes
# above 255, and bytes that are not UTF-8. A doubled backslash is matched so that it starts none.
_PROTO_ONLY_ESCAPE = re.compile(
    r"((?:\\u[dD][89a-fA-F][0-9a-fA-F]{2})+)|\\([4-7][0-7]{2})|([\udc80-\udcff])|\\\\"
)


class Tokens:
    """`text` is the next token, and `at` its index. At the end of the file, `text` is empty."""

    def __init__(self, path: str, source: str) -> None:
        self.path = path
        self.file_text = source
        self.all: list[str] = [*filter(None, _TOKEN.findall(source)), ""]
        self.seek(0)
        if self.text and self.all[-2].startswith("/*"):
            fault = "holds another '/*'" if "*/" in self.all[-2][2:] else "is never closed"
            raise self.error(f"this comment {fault}", len(self.all) - 2)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each token starts. Only errors and comments need that."""
        return [match.start(1) for match in _TOKEN.finditer(self.file_text)]

    def error(self, reason: str, at: int) -> SchemaError:
        """An error that points to the token with this index."""
        line, column, _ = locate(self.file_text, self.offsets[at])
        return SchemaError(reason, self.path, line, column)

    def expected(self, what: str) -> SchemaError:
        """The error for a next token that is not `what`."""
        return self.error(f"expected {what}, found {describe(self.text)}", self.at)

    def seek(self, at: int) -> None:
        """Make the token with this index the next one."""
        self.at, self.text = at, self.all[at]

    def take(self) -> str:
        """Return the next token, and move past it."""
        text = self.text
        self.at += 1
        self.text = self.all[self.at]
        return text

    def peek(self) -> str:
        """The token after the next one."""
        return self.all[self.at + 1]

    def accept(self, text: str) -> bool:
        """Move past the next token if it is `text`."""
        return self.text == text and bool(self.take())

    def expect(self, *choices: str) -> str:
        """The next token, which must be one of `choices`."""
        if self.text not in choices:
            raise self.expected(" or ".join(map(repr, choices)))
        return self.take()

    def at_name(self) -> bool:
        """Whether the next token is an identifier."""
        return self.text.isidentifier() and self.text.isascii()

    def at_number(self) -> bool:
        """Whether the next token is a number, less its sign."""
        return self.text.lstrip(".")[:1].isdigit()

    def at_string(self) -> bool:
        """Whether the next token is a quoted string."""
        return self.text.startswith(('"', "'"))

    def name(self, what: str) -> str:
        """An identifier. `what` says in an error what it is for."""
        if not self.at_name():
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
        if not self.at_number():
            raise self.expected("an integer")
        return sign * self._literal(parse_integer)

    def real(self) -> float:
        """Any number with its sign, `inf` and `nan` among them."""
        negative = self.accept("-")
        if self.text not in ("inf", "nan") and not self.at_number():
            raise self.expected("a number")
        value = self._literal(_parse_real)
        return -value if negative else value

    def data(self) -> bytes:
        """Quoted strings that follow one another, joined."""
        if not self.at_string():
            raise self.expected("a quoted string")
        parts = []
        while self.at_string():
            parts.append(self._literal(_parse_proto_string))
        return b"".join(parts)

    def string(self) -> str:
        """As `data`, but as text."""
        return self.data().decode("utf-8", "surrogateescape")

    def scalar(self, scalar: Scalar[Any]) -> Any:
        """A value of one of the fifteen scalar types."""
        at = self.at
        if scalar is BOOL:
            return self.expect("true", "false") == "true"
        if scalar is BYTES:
            return self.data()
        if isinstance(scalar, Float):
            return round_to_float32(self.real()) if scalar is FLOAT else self.real()
        if isinstance(scalar, Integer) and not scalar.low and self.text == "-":
            raise self.expected(f"{scalar.name}, which has no sign")
        try:
            return scalar.check(self.integer() if isinstance(scalar, Integer) else self.string())
        except EncodeError as error:
            raise self.error(error.reason, at) from None

    def _literal(self, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.take())
        except ParseError as error:
            raise self.error(error.reason, self.at - 1) from None


def _parse_real(token: str) -> float:
    if not re.fullmatch(r"0[xX]\w+|0\d+", token):
        if token[-1] in "fF" and token != "inf":  # Only the text format has that suffix.
            raise ParseError(f"expected a number, found {describe(token)}")
        return parse_float(token)
    value = parse_integer(token)
    if value.bit_length() > 64:
        raise ParseError("expected an octal or hexadecimal number that fits 64 bits")
    return float(value)


def as_text_format(token: str) -> str:
    """A token as the text format would have it."""
    return _PROTO_ONLY_ESCAPE.sub(_as_byte_escapes, token)


def _parse_proto_string(token: str) -> bytes:
    return parse_string(as_text_format(token))


def _as_byte_escapes(match: re.Match[str]) -> str:
    surrogates, octal, byte = match.groups()
    if surrogates:
        text = bytes.fromhex(surrogates.replace("\\u", "")).decode("utf-16-be", "surrogatepass")
        return escape(text.encode("utf-8", "surrogatepass"))
    if octal or byte:
        return escape(bytes([(int(octal, 8) if octal else ord(byte)) & 0xFF]))
    return match[0]
