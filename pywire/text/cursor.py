"""The grammar of the text format, as far as it needs no schema."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from pywire.errors import ParseError, shown
from pywire.text.literals import parse_integer
from pywire.text.tokens import END, describe, is_string, string_value, tokenize
from pywire.wire import MAX_FIELD_NUMBER, WireType, encode_field, encode_tag
from pywire.wire.limits import TOO_DEEP

T = TypeVar("T")

CLOSERS = {"{": "}", "<": ">"}
SEPARATORS = frozenset(";,")

_NAME = r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*"
_URL_PREFIX = r"(?:[\w.~!$&()*+,;=-]|%[0-9A-Fa-f]{2})(?:[\w.~!$&()*+,;=/-]|%[0-9A-Fa-f]{2})*/"
_BRACKETED_NAME = re.compile(rf"(?:{_URL_PREFIX})?{_NAME}", re.ASCII)
_WORD = re.compile(r"-?[\w.]", re.ASCII)


class Cursor:
    """A place in the tokens. When a `ParseError` is raised, `index` is at the token to blame."""

    def __init__(self, text: str) -> None:
        self.tokens = tokenize(text)
        self.index = 0

    def peek(self) -> str:
        return self.tokens[self.index]

    def accept(self, token: str) -> bool:
        found = self.tokens[self.index] == token
        self.index += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.expected(repr(token))

    def expected(self, what: str) -> ParseError:
        return ParseError(f"expected {what}, found {describe(self.peek())}")

    def separator(self) -> None:
        """A field may be followed by one semicolon or comma."""
        self.index += self.tokens[self.index] in SEPARATORS

    def open_block(self, depth: int) -> str:
        """Take `{` or `<`, and return the token that will close it."""
        closer = CLOSERS.get(self.peek())
        if closer is None:
            raise self.expected("'{'")
        if depth < 1:
            raise ParseError(TOO_DEEP)
        self.index += 1
        return closer

    def list_items(self) -> Iterator[None]:
        """`[` item `,` item `]`. The caller reads an item at each step."""
        self.expect("[")
        if self.accept("]"):
            return
        yield
        while not self.accept("]"):
            if not self.accept(","):
                raise self.expected("',' or ']'")
            yield

    def field_name(self, closer: str) -> str:
        """An identifier, a field number, or in square brackets an extension's name or a URL."""
        token = self.peek()
        if token.isascii() and (token.isidentifier() or token.isdigit()):
            self.index += 1
            return token
        if token != "[":
            raise self.expected("a field name" + (f" or {closer!r}" if closer else ""))
        stop = self.index
        while self.tokens[stop] not in ("]", END):
            stop += 1
        name = "".join(self.tokens[self.index + 1 : stop])
        if self.tokens[stop] == END or not _BRACKETED_NAME.fullmatch(name):
            raise ParseError(f"expected an extension's name or a type URL, found {shown(name)}")
        self.index = stop + 1
        return f"[{name}]"

    def string(self) -> bytes:
        """One or more adjacent strings, joined."""
        parts = []
        while is_string(self.peek()):
            parts.append(string_value(self.peek()))
            self.index += 1
        if not parts:
            raise self.expected("a string")
        return b"".join(parts)

    def word(self, what: str, parse: Callable[[str], T]) -> T:
        """An identifier or a number, whose minus sign may stand apart."""
        apart = self.peek() == "-"
        token = "-" + self.tokens[self.index + 1] if apart else self.peek()
        if not _WORD.match(token):
            raise self.expected(what)
        value = parse(token)
        self.index += 1 + apart
        return value

    def skip_value(self, depth: int) -> None:
        """Pass over what follows the name of a field whose type is not known."""
        colon = self.accept(":")
        for _ in self.list_items() if self.peek() == "[" else [None]:
            if self.peek() in CLOSERS or not colon:
                closer = self.open_block(depth)
                while not self.accept(closer):
                    self.field_name(closer)
                    self.skip_value(depth - 1)
                    self.separator()
            elif is_string(self.peek()):
                self.string()
            else:
                self.word("a value", str)

    def numbered_field(self, depth: int) -> bytes:
        """An unknown field as `to_text` prints it, whose spelling tells its wire type."""
        token = self.peek()
        if not (token.isascii() and token.isdigit() and len(token) < 10):
            raise self.expected("a field number")
        number = int(token)
        if not 1 <= number <= MAX_FIELD_NUMBER:
            raise self.expected(f"a field number from 1 to {MAX_FIELD_NUMBER}")
        self.index += 1
        if self.accept(":") and self.peek() not in CLOSERS:
            if is_string(self.peek()):
                return encode_field(number, WireType.LEN, self.string())
            return encode_field(number, *self.word("an integer or a string", _raw_integer))
        closer = self.open_block(depth)
        payload = bytearray()
        while not self.accept(closer):
            payload += self.numbered_field(depth - 1)
            self.separator()
        if closer == "}":
            return encode_field(number, WireType.LEN, payload)
        return encode_tag(number, WireType.SGROUP) + payload + encode_tag(number, WireType.EGROUP)


def _raw_integer(token: str) -> tuple[WireType, int]:
    value = parse_integer(token)
    if not -(2**63) <= value < 2**64:
        raise ParseError(f"expected an integer that fits 64 bits, found {shown(token)}")
    digits = len(token) - 2 if token[:2].lower() == "0x" else 0
    return {8: WireType.I32, 16: WireType.I64}.get(digits, WireType.VARINT), value
