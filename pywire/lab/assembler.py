"""Protoscope to bytes, as language.txt of protocolbuffers/protoscope specifies.

Most tokens can be turned into bytes at once. There are two exceptions. A `{` stands for a length,
which is known only at the matching `}`, so an empty slot is left in the output and filled then. A
tag with no wire type, such as `1:`, is held back until the next token shows the wire type. No
output is moved and no function recurses, however deeply the braces nest.
"""

from __future__ import annotations

import binascii
import math
import re
from typing import NamedTuple

from pywire.errors import ParseError, shown, suggestion
from pywire.lab.literals import (
    FLOATS,
    INTEGER,
    REAL,
    read_hex,
    read_integer,
    read_real,
    read_string,
    varint_bytes,
)
from pywire.source import source_text
from pywire.text.escaped_strings import find_closing_quote
from pywire.wire import MAX_SIZE, WireType

MAX_PADDING = 1000
"""The largest `long-form:N`. With no limit, one short token could ask for gigabytes."""

_WORD = r"""[^ \t\r\n#"`{}!]"""
# The group `string` matches only short strings. For a longer string, the group `quote` matches the
# opening quote, and `_extend_to_closing_quote` finds the end. A `hex_run` is several short hex
# literals in a row, which is how `disassemble` prints a long `bytes` value.
_TOKEN = re.compile(
    rf"""
    [ \t\r\n]* (?:
      (?P<comment>   \#[^\r\n]* | \Z )
    | (?P<open>      \{{ )
    | (?P<group>     !\{{ )
    | (?P<close>     \}} )
    | (?P<string>    " [^"\\]{{0,200}} (?: \\. [^"\\]{{0,200}} ){{0,20}} " )
    | (?P<quote>     " )
    | (?P<hex_run>   (?: `[^`]{{0,1000}}` [ \t\r\n]* ){{2,1000}} )
    | (?P<hex>       `[^`]*` )
    | (?:
        (?P<tag>     (?P<number>{INTEGER}) (?P<zigzag>z)? : (?P<wire_type>\w*) )
      | (?P<varint>  {INTEGER} z? )
      | (?P<fixed>   (?: {INTEGER} | {REAL} ) (?:i32|i64)? | -?inf(?:32|64) )
      | (?P<bool>    true | false )
      | (?P<padding> long-form:[0-9]+ )
      ) (?!{_WORD})
    | (?P<other>     {_WORD}+ | . )
    )
    """,
    re.VERBOSE | re.DOTALL,
)
_WIRE_TYPES: dict[str, int] = {**WireType.__members__, **{str(n): n for n in range(8)}}


def assemble(text: str | bytes) -> bytes:
    """Return the bytes that a Protoscope text stands for. They need not be a valid message."""
    # No variable holds the decoded text, so its memory is freed before the output is joined.
    return b"".join(_Assembler(source_text(text, MAX_SIZE)).parts())


class _Tag(NamedTuple):
    number: int
    zigzag: bool
    padding: int

    def encode(self, wire_type: int) -> bytes:
        return varint_bytes(self.number << 3 | wire_type, self.zigzag, self.padding)


class _Brace(NamedTuple):
    """A `{` or `!{` that has not been closed yet."""

    position: int  # In the text, for an error message.
    slot: int  # The index in the output at which the length will be put.
    size_before: int  # The number of bytes that had been output when the brace opened.
    padding: int  # For the length, from a `long-form:N` before the brace.
    group: _Tag | None  # For a `!{`, the tag that starts the group.


class _Assembler:
    def __init__(self, text: str) -> None:
        self._text = text
        self._start = self._end = 0
        """The span of the token that is being read. An error points to its start."""
        self._braces: list[_Brace] = []
        self._output: list[bytes] = []
        self._size = 0
        self._untyped_tag: _Tag | None = None
        self._padding: int | None = None
        """The N of a `long-form:N` that is waiting for the next varint."""

    def parts(self) -> list[bytes]:
        """Read the whole text, and return the output in parts."""
        try:
            while self._end < len(self._text):
                token = _TOKEN.match(self._text, self._end)
                assert token and token.lastgroup
                if token.lastgroup == "comment":
                    self._end = token.end()
                else:
                    self._start, self._end = token.span(token.lastgroup)
                    self._take(token.lastgroup, token)
            if self._braces:
                self._start = self._braces[-1].position
                raise ParseError("expected a } to close this brace, found the end of the text")
            self._refuse_padding("the end of the text")
            self._emit(b"")
        except ParseError as error:
            error.locate(self._text, self._start)
            raise
        return self._output

    def _take(self, kind: str, token: re.Match[str]) -> None:
        if kind == "tag":
            self._tag(token)
        elif kind == "varint":
            text = token[kind]
            value = read_integer(text.removesuffix("z"), 64)
            self._emit(varint_bytes(value, text.endswith("z"), self._use_padding()))
        elif kind == "open":
            self._emit(b"", WireType.LEN)
            self._open(self._use_padding(), None)
        elif kind == "close":
            self._close()
        elif kind == "other":
            raise _unknown_token(token[kind])
        elif kind == "hex_run":
            self._hex_run(token[kind])
        else:
            if kind == "quote":
                self._extend_to_closing_quote()
            if self._padding is not None:
                self._refuse_padding(shown(self._text[self._start : self._end]))
            self._take_unpadded(kind, token)

    def _extend_to_closing_quote(self) -> None:
        closing = find_closing_quote(self._text, self._start, same_line=False)
        if closing is None:
            raise _unknown_token('"')
        self._end = closing + 1

    def _hex_run(self, run: str) -> None:
        literals = run.split("`")[1::2]
        self._refuse_padding(shown(f"`{literals[0]}`"))
        try:
            self._emit(b"".join(map(binascii.a2b_hex, literals)))
        except ValueError:
            for digits in literals:  # Move on to the faulty literal, for which `read_hex` raises.
                read_hex(digits)
                self._start = self._text.index("`", self._start + len(digits) + 2)

    def _take_unpadded(self, kind: str, token: re.Match[str]) -> None:
        """Handle a token that cannot follow `long-form:N`."""
        if kind in ("string", "quote"):
            self._emit(read_string(self._text, self._start + 1, self._end - 1))
        elif kind == "hex":
            self._emit(read_hex(self._text[self._start + 1 : self._end - 1]))
        elif kind == "bool":
            self._emit(bytes([token[kind] == "true"]))
        elif kind == "fixed":
            data = _read_fixed(token[kind])
            self._emit(data, WireType.I32 if len(data) == 4 else WireType.I64)
        elif kind == "padding":
            text = token[kind]
            self._padding = read_integer(text.removeprefix("long-form:"), 64)
            if self._padding > MAX_PADDING:
                raise ParseError(f"expected at most long-form:{MAX_PADDING}, found {shown(text)}")
        else:  # The `!{` that starts a group.
            tag = self._untyped_tag
            if tag is None:
                raise ParseError("expected a tag with no wire type, such as 1:, before !{")
            self._emit(b"", WireType.SGROUP)
            self._open(0, tag)

    def _emit(self, data: bytes, inferred: WireType = WireType.VARINT) -> None:
        """Add bytes to the output.

        If a tag with no wire type is waiting, write that tag first, with the wire type `inferred`.
        """
        if self._untyped_tag:
            tag, self._untyped_tag = self._untyped_tag, None
            self._emit(tag.encode(inferred))
        self._output.append(data)
        self._size += len(data)

    def _tag(self, token: re.Match[str]) -> None:
        tag = _Tag(read_integer(token["number"], 61), bool(token["zigzag"]), self._use_padding())
        name = token["wire_type"]
        if name in _WIRE_TYPES:
            self._emit(tag.encode(_WIRE_TYPES[name]))
        elif name:
            names = ", ".join(WireType.__members__)
            raise ParseError(
                f"expected a wire type ({names} or 0 to 7), found {shown(name)}; "
                "a value needs a space after the colon"
            )
        else:
            self._emit(b"")
            self._untyped_tag = tag

    def _open(self, padding: int, group: _Tag | None) -> None:
        self._braces.append(_Brace(self._start, len(self._output) - 1, self._size, padding, group))

    def _close(self) -> None:
        if not self._braces:
            raise ParseError("found a } with no { to close")
        brace = self._braces.pop()
        if brace.group:
            self._emit(brace.group._replace(padding=self._use_padding()).encode(WireType.EGROUP))
        else:
            self._refuse_padding("the } of a length prefix")
            self._emit(b"")
            length = varint_bytes(self._size - brace.size_before, padding=brace.padding)
            self._output[brace.slot] = length
            self._size += len(length)

    def _use_padding(self) -> int:
        """Return the waiting `long-form` padding, or 0 if there is none, and clear it."""
        padding, self._padding = self._padding, None
        return padding or 0

    def _refuse_padding(self, found: str) -> None:
        if self._padding is not None:
            raise ParseError(
                f"expected a varint, a tag, a {{ or a group's }} after long-form, found {found}"
            )


def _read_fixed(text: str) -> bytes:
    """Return the 4 or 8 bytes for a token such as `7i32`, `1.5` or `-inf64`."""
    bits = 32 if text.endswith(("i32", "inf32")) else 64
    number = text.partition("i")[0]
    if "inf" in text:
        value = FLOATS[bits].to_raw(-math.inf if text.startswith("-") else math.inf)
    elif "." in number:
        value = read_real(number, bits)
    else:
        value = read_integer(number, bits)
    return (value % (1 << bits)).to_bytes(bits // 8, "little")


def _unknown_token(text: str) -> ParseError:
    if text in ('"', "`"):
        return ParseError(f"expected a closing {text}, found the end of the text")
    hint = suggestion(text, ["true", "false", "inf32", "inf64", "long-form:N"])
    return ParseError(
        f"expected a number, a tag, a string, hex or a brace, found {shown(text)}{hint}"
    )
