"""Splits a `.proto` file into tokens, and reads names, numbers and strings from the tokens.

Numbers and strings are written almost as in the text format, so `text.literals` parses them.
"""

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

# Valid comments are skipped. A faulty block comment becomes one token with all the remaining text.
_TOKEN = re.compile(
    rf"\s*(?:(?:{COMMENT_PATTERN})\s*)*"
    rf"([A-Za-z_]\w*|(?=\.?[0-9]){NUMBER_PATTERN}|{STRING_PATTERN}|/\*(?s:.*)|.|\Z)",
    re.ASCII,
)

# A string in a `.proto` may hold three things that the text format refuses: escaped surrogates,
# octal escapes above 255, and bytes that are not UTF-8. A doubled backslash is matched too, so that
# its second half is not taken for the start of an escape.
_PROTO_ONLY_ESCAPE = re.compile(
    r"((?:\\u[dD][89a-fA-F][0-9a-fA-F]{2})+)|\\([4-7][0-7]{2})|([\udc80-\udcff])|\\\\"
)


class Tokens:
    """A cursor over the tokens of a file.

    `all` lists the tokens, `text` is the next token, and `at` is the index of that token. At the
    end of the file, `text` is empty. The methods that read a value also move the cursor past the
    value.
    """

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
        """The position of each token in the text. Only errors and comments need positions."""
        return [match.start(1) for match in _TOKEN.finditer(self.file_text)]

    def error(self, reason: str, at: int) -> SchemaError:
        """Return an error that points to the token with the index `at`."""
        line, column, _ = locate(self.file_text, self.offsets[at])
        return SchemaError(reason, self.path, line, column)

    def expected(self, what: str) -> SchemaError:
        """Return an error that says "expected `what`", and points to the next token."""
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
        """Return the token after the next one, without moving."""
        return self.all[self.at + 1]

    def accept(self, text: str) -> bool:
        """Move past the next token if it is `text`, and return whether it was."""
        return self.text == text and bool(self.take())

    def expect(self, *choices: str) -> str:
        """Read the next token, which must be one of `choices`."""
        if self.text not in choices:
            raise self.expected(" or ".join(map(repr, choices)))
        return self.take()

    def at_name(self) -> bool:
        """Whether the next token is an identifier."""
        return self.text.isidentifier() and self.text.isascii()

    def at_number(self) -> bool:
        """Whether the next token is a number. A minus sign is a token of its own."""
        return self.text.lstrip(".")[:1].isdigit()

    def at_string(self) -> bool:
        """Whether the next token is a quoted string."""
        return self.text.startswith(('"', "'"))

    def name(self, what: str) -> str:
        """Read an identifier. `what` describes the identifier in an error."""
        if not self.at_name():
            raise self.expected(what)
        return self.take()

    def dotted_name(self, what: str) -> str:
        """Read identifiers that are joined by dots, such as `shop.v1`."""
        parts = [self.name(what)]
        while self.accept("."):
            parts.append(self.name(what))
        return ".".join(parts)

    def type_name(self) -> str:
        """Read the name of a type. A leading dot marks a full name, as in `.shop.Order`."""
        return ("." if self.accept(".") else "") + self.dotted_name("the name of a type")

    def integer(self) -> int:
        """Read an integer, with its minus sign if it has one."""
        sign = -1 if self.accept("-") else 1
        if not self.at_number():
            raise self.expected("an integer")
        return sign * self._literal(parse_integer)

    def real(self) -> float:
        """Read any number as a float, with its minus sign. `inf` and `nan` count as numbers."""
        negative = self.accept("-")
        if self.text not in ("inf", "nan") and not self.at_number():
            raise self.expected("a number")
        value = self._literal(_parse_real)
        return -value if negative else value

    def data(self) -> bytes:
        """Read one or more quoted strings in a row, and return them joined, as bytes."""
        if not self.at_string():
            raise self.expected("a quoted string")
        parts = []
        while self.at_string():
            parts.append(self._literal(_parse_proto_string))
        return b"".join(parts)

    def string(self) -> str:
        """Read quoted strings as `data` does, and return them as text."""
        return self.data().decode("utf-8", "surrogateescape")

    def scalar(self, scalar: Scalar[Any]) -> Any:
        """Read a value of the type `scalar`. Raise `SchemaError` if the value does not fit."""
        at = self.at
        if scalar is BOOL:
            return self.expect("true", "false") == "true"
        if scalar is BYTES:
            return self.data()
        if isinstance(scalar, Float):
            value = self.real()
            return round_to_float32(value) if scalar is FLOAT else value
        if isinstance(scalar, Integer) and not scalar.low and self.text == "-":
            raise self.expected(f"{scalar.name}, which has no sign")
        try:
            return scalar.check(self.integer() if isinstance(scalar, Integer) else self.string())
        except EncodeError as error:
            raise self.error(error.reason, at) from None

    def _literal(self, parse: Callable[[str], T]) -> T:
        """Read the next token with `parse`, and make any error point to that token."""
        try:
            return parse(self.take())
        except ParseError as error:
            raise self.error(error.reason, self.at - 1) from None


def _parse_real(token: str) -> float:
    """Return the value of a number token, which may also be a hexadecimal or octal integer."""
    if not re.fullmatch(r"0[xX]\w+|0\d+", token):
        if token[-1] in "fF" and token != "inf":  # Only the text format has that suffix.
            raise ParseError(f"expected a number, found {describe(token)}")
        return parse_float(token)
    value = parse_integer(token)
    if value.bit_length() > 64:
        raise ParseError("expected an octal or hexadecimal number that fits 64 bits")
    return float(value)


def as_text_format(token: str) -> str:
    """Rewrite the escapes in a token that only a `.proto` allows, as the text format's escapes."""
    return _PROTO_ONLY_ESCAPE.sub(_as_byte_escapes, token)


def _parse_proto_string(token: str) -> bytes:
    return parse_string(as_text_format(token))


def _as_byte_escapes(match: re.Match[str]) -> str:
    """Return the replacement for a match of `_PROTO_ONLY_ESCAPE`."""
    surrogates, octal, byte = match.groups()
    if surrogates:
        text = bytes.fromhex(surrogates.replace("\\u", "")).decode("utf-16-be", "surrogatepass")
        return escape(text.encode("utf-8", "surrogatepass"))
    if octal or byte:
        code = int(octal, 8) if octal else ord(byte)
        return escape(bytes([code & 0xFF]))
    return match[0]
