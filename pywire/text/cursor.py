"""The grammar of the text format, as far as it needs no schema."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

from pywire.errors import ParseError, UnknownNameError, shown, suggestion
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
    """The tokens that are still to be read, as a stack: `tokens.pop()` takes the next one.

    A function that reads something is given its first token, and takes the others itself. When a
    `ParseError` is raised, the last token that was taken is the one to blame.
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
        """Gives the class for the type URL of an `Any`, or `None`."""
        self._batches = token_batches(text, copy_strings=False)
        self._count = 0
        self._joined = range(0)
        self.refill()

    def refill(self) -> None:
        """Fill the stack if it is empty, as it can be only after a `}` or in a run of strings."""
        if not self.tokens:
            self.tokens += reversed(next(self._batches, []))
            self._count += len(self.tokens)

    def index(self) -> int:
        """The index in the text of the last token that was taken, or the first of a joined run."""
        index = self._count - len(self.tokens) - 1
        return self._joined.start if index in self._joined else index

    def join_from(self, start: int) -> None:
        """Count the tokens since this index as one, such as the three of `[an.extension]`."""
        self._joined = range(start, self._count - len(self.tokens))

    def unknown(self, name: str, complaint: str, known: Iterable[str]) -> None:
        """Report a name that the schema lacks, to `on_unknown` or else as an error."""
        if self.on_unknown is None:
            raise UnknownNameError(f"{complaint} {shown(name)}{suggestion(name, list(known))}")
        self.on_unknown(name)

    def take_after(self, optional: Container[str]) -> str:
        """Take the next token or, if that is one of `optional`, the one after it."""
        token = self.tokens.pop()
        return self.tokens.pop() if token in optional else token

    def list_items(self) -> Iterator[str]:
        """After a `[`, the first token of each item up to the `]`. The caller reads the item."""
        token = self.tokens.pop()
        if token == "]":
            return
        yield token
        while (token := self.tokens.pop()) != "]":
            if token != ",":
                raise expected("',' or ']'", token)
            yield self.tokens.pop()

    def field_name(self, token: str, closer: str) -> str:
        """By "Field Names", an identifier, or in square brackets an extension's name or a URL.

        A field number is taken too.
        """
        if token.isascii() and (token.isidentifier() or token.isdigit()):
            return token
        if token != "[":
            raise expected("a field name" + (f" or {closer!r}" if closer else ""), token)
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
        """One or more adjacent strings, joined."""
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
        """An identifier or a number, whose minus sign may stand apart."""
        word = token
        if token == "-":
            start = self.index()
            word += self.tokens.pop()
            self.join_from(start)
        if not _WORD_START.match(word):
            raise expected(what, token)
        return word

    def skip_field(self, depth: int) -> None:
        """Pass over what follows the name of a field whose type is not known."""
        has_colon = self.tokens[-1] == ":"
        first = self.take_after([":"])
        for token in self.list_items() if first == "[" else [first]:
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
        """An unknown field as `to_text` prints it, whose spelling tells its wire type."""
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
    """The token that will close the message that `{` or `<` opens."""
    if opener not in CLOSERS:
        raise expected("'{'", opener)
    if depth < 1:
        raise ParseError(TOO_DEEP)
    return CLOSERS[opener]


def _raw_integer(token: str) -> tuple[WireType, int]:
    """`0x` with 8 or 16 digits is a fixed32 or a fixed64. Any other integer is a varint."""
    value = parse_integer(token)
    if not -(2**63) <= value < 2**64:
        raise ParseError(f"expected an integer that fits 64 bits, found {shown(token)}")
    digits = len(token) - 2 if token[:2].lower() == "0x" else 0
    return {8: WireType.I32, 16: WireType.I64}.get(digits, WireType.VARINT), value
