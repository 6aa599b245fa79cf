"""Bytes spelled as hex or base64, as people paste them from a log, a debugger or a browser."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

from pywire.errors import ParseError, shown
from pywire.files.chunks import CHUNK, as_file

Spelling: TypeAlias = Literal["hex", "base64"]

SPELLINGS: tuple[Spelling, ...] = ("hex", "base64")

_QUOTE = r"""\A\s*b?['"]|['"]"""
_LONE_DIGIT = re.compile(r"\b0[xX](?=[0-9a-fA-F]\b)")
_AROUND_HEX = re.compile(rf"{_QUOTE}|0[xX]|\\x|[,:;()\[\]{{}}-]")
_AROUND_BASE64 = re.compile(_QUOTE)
_ESCAPE = r"\\x[0-9a-fA-F]{2}"
_OPEN_STRING = rf"""b?['"](?:{_ESCAPE})*"""
_ONLY_ESCAPES = re.compile(rf"""(?:\s|{_ESCAPE}|{_OPEN_STRING}['"][,;]?)*(?:{_OPEN_STRING})?""")
_NOT_HEX = re.compile(r"[^0-9a-fA-F \t\r\n]")
_NOT_BASE64 = re.compile(r"[^A-Za-z0-9+/_=\s-]")


def read_spelled(text: str, spelling: Spelling) -> bytes:
    """The bytes that `text` spells, or a `ParseError` that points at what spells none."""
    return _read_hex(text) if spelling == "hex" else _read_base64(text)


def spelled(chunks: Iterable[bytes], spelling: Spelling) -> Iterator[bytes]:
    """`chunks` as one line of hex or base64."""
    file = as_file(chunks)
    while piece := file.read(3 * CHUNK):  # Base64 pads all but multiples of three bytes.
        yield piece.hex().encode() if spelling == "hex" else base64.b64encode(piece)
    yield b"\n"


def _read_hex(text: str) -> bytes:
    """Takes `089601`, `08 96 01`, `08:96:01`, `{0x8, 0x96, 0x1}` and `"\\x08\\x96\\x01"`."""
    # Among escapes, a plain character such as `a` or `:` is a byte, not a digit or a separator.
    if "\\x" in text and (rest := _ONLY_ESCAPES.sub("", text, count=1)):
        raise _error("expected every byte as \\x and two hex digits", text, len(text) - len(rest))
    digits = _blanked(_AROUND_HEX, _LONE_DIGIT.sub(" 0", text))
    if stray := _NOT_HEX.search(digits):
        raise _error(f"expected hex digits, found {shown(stray[0])}", text, stray.start())
    try:
        return bytes.fromhex(digits)
    except ValueError:
        odd = next(word for word in re.finditer(r"\S+", digits) if len(word[0]) % 2)
        reason = f"expected two hex digits for each byte, found a run of {len(odd[0])}"
        raise _error(reason, text, odd.start()) from None


def _read_base64(text: str) -> bytes:
    """Takes both alphabets of RFC 4648, padded or not, on any number of lines."""
    letters = _blanked(_AROUND_BASE64, text)
    if stray := _NOT_BASE64.search(letters):
        raise _error(f"expected base64, found {shown(stray[0])}", text, stray.start())
    parts = []
    # gRPC-Web pads each frame by itself, so more can follow the padding.
    for part in re.finditer(r"[^=]+", letters):
        run = "".join(part[0].split())
        if len(run) % 4 == 1:
            last = part.start() + len(part[0].rstrip()) - 1
            raise _error("expected base64, found a last letter that makes no byte", text, last)
        parts.append(base64.urlsafe_b64decode(run + "=" * (-len(run) % 4)))
    return b"".join(parts)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """`text` with spaces for each match, so that positions stay the same."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def _error(reason: str, text: str, position: int) -> ParseError:
    error = ParseError(reason)
    error.locate(text, position)
    return error
