"""A position in the tokens of a text, with the parts of the grammar that need no schema."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Container, Iterator
from typing import Any

from pywire.errors import ParseError, shown
from pywire.text.literals import parse_integer
from pywire.text.tokens import BEGIN, END, STRING_STARTS, expected, string_value, token_batches
from pywire.wire import MAX_FIELD_NUMBER, WireType, encode_field, encode_tag
from pywire.wire.limits import TOO_DEEP

CLOSERS = {"{": "}", "<": ">", BEGIN: END}
SEPARATORS = frozenset(";,")

_NAME = r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*"
_URL_PREFIX = r"(?:[\w.~!$&()*+,;=-]|%[0-9A-Fa-f]{2})(?:[\w.~!$&()*+,;=/-]|%[0-9A-Fa-f]{2})*/"
_BRACKETED_NAME = re.compile(rf"(?:{_URL_PREFIX})?{_NAME}", re.ASCII)
_WORD_START = re.compile(r"-?[\w.]", re.ASCII)


class Cursor:
    """The tokens that are still to be read, as a stack: `tokens.pop()` takes the next token.

    A function that reads something is given its first token, and takes the other tokens itself. A
    `ParseError` is reported at the last token that was taken.
    """

    def __init__(
        self,
        text: str,
        on_unknown: Callable[[str], object] | None,
        find_type: Callable[[str], Any],
    ) -> None:
        self.tokens: list[str] = []
        self.on_unknown = on_unknown
        self.find_type = find_type
        """Returns the message class that the type URL of an `Any` names, or `None`."""
        self._batches = token_batches(text, copy_strings=False)
        self._count = 0
        self._joined = range(0)
        self.refill()

    def refill(self) -> None:
        """Load the next batch of tokens if the stack is empty.

        A batch ends only after a `}` or among adjacent strings, so call this only in those places.
        """
        if not self.tokens:
            self.tokens += reversed(next(self._batches, []))
            self._count += len(self.tokens)

    def index(self) -> int:
        """Return the index of the last token that was taken, counting from the start of the text.

        If that token was joined to others by `join_from`, return the index of the first of them.
        """
        index = self._count - len(self.tokens) - 1
        return self._joined.start if index in self._joined else index

    def join_from(self, start: int) -> None:
        """Treat the tokens from the index `start` up to here as one token when reporting an error.

        For example, an error in `[an.extension]` then points at the `[`, not at the `]`.
        """
        self._joined = range(start, self._count - len(self.tokens))

    def skips_unknown(self, name: str) -> bool:
        """Pass a name that the schema lacks to `on_unknown`. Return false if that was not given."""
        if self.on_unknown is None:
            return False
        self.on_unknown(name)
        return True

    def take_after(self, optional: Container[str]) -> str:
        """Take the next token and return it. If that token is in `optional`, skip it first."""
        token = self.tokens.pop()
        return self.tokens.pop() if token in optional else token

    def list_elements(self) -> Iterator[str]:
        """Yield the first token of each element of a list, whose `[` has already been taken.

        The caller must read the rest of each element before it asks for the next element.
        """
        token = self.tokens.pop()
        if token == "]":
            return
        yield token
        while (token := self.tokens.pop()) != "]":
            if token != ",":
                raise expected("',' or ']'", token)
            yield self.tokens.pop()

    def field_name(self, token: str, closer: str) -> str:
        """Read the name of a field ("Field Names"), and return it.

        A name is an identifier, a field number, or an extension's name or a type URL in square
        brackets. `closer` is the token that would end the message; it is used only in the error.
        """
        if token.isascii() and (token.isidentifier() or token.isdigit()):
            return token
        if token != "[":
            wanted = "a field name" if closer == END else f"a field name or {closer!r}"
            raise expected(wanted, token)
        start, parts = self.index(), []
        while (token := self.tokens.pop()) not in ("]", END):
            parts.append(token)
            self.refill()
        self.join_from(start)
        name = "".join(parts)
        if token == END or not _BRACKETED_NAME.fullmatch(name):
            raise ParseError(f"expected an extension's name or a type URL, found {shown(name)}")
        return f"[{name}]"

    def string(self, token: str) -> bytes:
        """Read a string and return its bytes. Adjacent strings are joined: `"a" "b"` is `ab`."""
        data = string_value(token)
        if not self.tokens[-1].startswith(STRING_STARTS):
            return data
        start, joined = self.index(), io.BytesIO()
        joined.write(data)
        del data  # The first string may be huge.
        while self.tokens[-1].startswith(STRING_STARTS):
            joined.write(string_value(self.tokens.pop()))
            if not self.tokens:
                self.refill()
        self.join_from(start)
        return joined.getvalue()

    def word(self, token: str, what: str) -> str:
        """Read an identifier or a number, and join it to a minus sign that is a separate token.

        `what` names the expected value in the error, such as "an integer".
        """
        word = token
        if token == "-":
            start = self.index()
            word += self.tokens.pop()
            self.join_from(start)
        if not _WORD_START.match(word):
            raise expected(what, token)
        return word

    def skip_field(self, depth: int) -> None:
        """Skip the value of a field whose type is not known. The name has already been taken."""
        has_colon = self.tokens[-1] == ":"
        first = self.take_after([":"])
        for token in self.list_elements() if first == "[" else [first]:
            if token in CLOSERS or not has_colon:
                closer = closer_of(token, depth)
                token = self.tokens.pop()
                while token != closer:
                    self.field_name(token, closer)
                    self.skip_field(depth - 1)
                    token = self.take_after(SEPARATORS)
                self.refill()
            elif token.startswith(STRING_STARTS):
                self.string(token)
            else:
                self.word(token, "a value")

    def numbered_field(self, token: str, depth: int) -> bytes:
        """Read a field that has a number in place of a name, and return its binary encoding.

        `to_text` prints unknown fields in this form. The way the value is written tells its wire
        type: `1: 5` is a varint, `1: "a"` and `1 { }` are payloads, and `1 < >` is a group.
        """
        if not (token.isascii() and token.isdigit() and len(token) < 10):
            raise expected("a field number", token)
        number = int(token)
        if not 1 <= number <= MAX_FIELD_NUMBER:
            raise expected(f"a field number from 1 to {MAX_FIELD_NUMBER}", token)
        has_colon = self.tokens[-1] == ":"
        token = self.take_after([":"])
        if has_colon and token.startswith(STRING_STARTS):
            return encode_field(number, WireType.LEN, self.string(token))
        if has_colon and token not in CLOSERS:
            return encode_field(number, *_raw_integer(self.word(token, "an integer or a string")))
        closer, payload = closer_of(token, depth), bytearray()
        token = self.tokens.pop()
        while token != closer:
            payload += self.numbered_field(token, depth - 1)
            token = self.take_after(SEPARATORS)
        self.refill()
        if closer == "}":
            return encode_field(number, WireType.LEN, payload)
        return encode_tag(number, WireType.SGROUP) + payload + encode_tag(number, WireType.EGROUP)


def closer_of(opener: str, depth: int) -> str:
    """Return the token that closes the message which `opener` starts: `}` for `{`, `>` for `<`.

    Raise if `opener` cannot start a message, or if `depth` allows no more nesting.
    """
    if opener not in CLOSERS:
        raise expected("'{'", opener)
    if depth < 1:
        raise ParseError(TOO_DEEP)
    return CLOSERS[opener]


def _raw_integer(token: str) -> tuple[WireType, int]:
    """Return the wire type and the value of an integer in a numbered field.

    `0x` with exactly 8 or 16 digits is a fixed value of 32 or 64 bits. Any other is a varint.
    """
    value = parse_integer(token)
    if not -(2**63) <= value < 2**64:
        raise ParseError(f"expected an integer that fits 64 bits, found {shown(token)}")
    digits = len(token) - 2 if token[:2].lower() == "0x" else 0
    return {8: WireType.I32, 16: WireType.I64}.get(digits, WireType.VARINT), value
