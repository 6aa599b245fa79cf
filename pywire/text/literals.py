"""Strings and numbers, as they are written in the text format and in `.proto` files.

Each `parse_x` function takes one token. Its `ParseError` has no position; the caller adds that.
"""

from __future__ import annotations

import codecs
import io
import re
from typing import Any

from pywire.errors import ParseError, shown
from pywire.text.escaped_strings import PIECE_LENGTH, Escapes, pieces


def _string_pattern(quote: str) -> str:
    """Return a regular expression that matches a string between two of these quotes.

    A quote closes a string if an even number of backslashes precede it. A regular expression can
    skip quickly to the next quote, but can look back only a fixed number of characters. So the
    expression has three parts, from the fastest to the most general:

    - `to_end` skips to the next quote, and matches if no backslash precedes that quote.
    - `hops` skips quotes after one or three backslashes. Each hop takes memory, hence the limit.
    - `walk` goes through the rest one character at a time.

    The match may be unclosed, or may run over a line end. `parse_string` refuses such a match.
    """
    to_quote = f"[^{quote}]*{quote}"
    to_end = rf"{to_quote}(?<!\\.)"
    hops = rf"(?:{to_quote}(?:(?<=[^\\]\\.)|(?<=[^\\]\\\\\\.))){{0,10000}}"
    walk = rf"(?={to_quote}).*?(?<!\\)(?:\\\\)*{quote}|.*"
    return f"{quote}{to_end}|{quote}{hops}(?:{to_end}|{walk})"


STRING_PATTERN = _string_pattern('"') + "|" + _string_pattern("'")

NUMBER_PATTERN = r"[0-9.][A-Za-z0-9_.]*(?:[+-](?<=[eE].)[A-Za-z0-9_.]*|)"
"""Matches more than valid numbers, so that `10abc` is one bad token, not `10` and then `abc`."""

_INTEGER = re.compile(r"0[xX]([0-9a-fA-F]+)|(0[0-7]*)|([1-9][0-9]*)")
_FLOAT = re.compile(r"((?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[fF]?")

_SIMPLE_ESCAPES = dict(zip(b"abfnrtv\\'\"?", b"\a\b\f\n\r\t\v\\'\"?", strict=True))

_ESCAPE_LETTERS = {_SIMPLE_ESCAPES[letter]: letter for letter in b"nrt\\'\""}
_NEED_NO_ESCAPE = bytes(byte for byte in range(32, 127) if byte not in _ESCAPE_LETTERS)
_ESCAPE_BATCH = 65536


def parse_string(token: str) -> bytes:
    """Return the bytes of a quoted string. Characters other than escapes are encoded as UTF-8."""
    if len(token) < 2 or token[-1] != token[0] or "\n" in token:
        raise ParseError("expected a closing quote, found the end of the line")
    if "\\" not in token:
        return token[1:-1].encode()
    if len(token) <= PIECE_LENGTH:
        return _ESCAPES.undo(token[1:-1])
    return unescape(token, 1, len(token) - 1)


def unescape(text: str, start: int = 0, end: int | None = None) -> bytes:
    """Return the bytes for `text[start:end]`, which is the inside of a quoted string."""
    result = io.BytesIO()  # Unlike a list or a bytearray, this becomes `bytes` with no copy.
    result.writelines(map(_ESCAPES.undo, pieces(text, start, len(text) if end is None else end)))
    return result.getvalue()


def _escape_value(escape: bytes) -> bytes:
    """Return the bytes for one escape, which includes its backslash ("String Literals")."""
    if escape == b"\\":
        raise ParseError("expected a closing quote, found the end of the line")
    letter, digits = escape[1], escape[2:]
    if letter in _SIMPLE_ESCAPES:
        return bytes([_SIMPLE_ESCAPES[letter]])
    if letter in b"01234567":
        if int(escape[1:], 8) < 256:
            return bytes([int(escape[1:], 8)])
        expected = "an escape for a byte"
    elif not digits:
        expected = "an escape such as \\n or \\\\"
    elif letter in b"xX":
        return bytes([int(digits, 16)])
    else:
        try:
            return chr(int(digits, 16)).encode()
        except (ValueError, OverflowError):
            expected = "a Unicode character other than a surrogate"
    raise ParseError(f"expected {expected}, found {shown(escape.decode('latin-1'))}")


_ESCAPES = Escapes(
    rb"\\(?:[0-7]{1,3}|[xX][0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.?)",
    _escape_value,
    as_in_python=b"abfnrtvx\\'\"0123",
)


def escape(data: bytes) -> str:
    """Return `data` as protoc prints it between quotes: in ASCII, with backslash escapes.

    A loop over the bytes would be slow, and `bytes.translate` can replace a byte only by one byte,
    whereas an escape has two or four. So each byte is first mapped to a stand-in character whose
    UTF-8 is as long as the byte's escape. Encoding the stand-ins gives bytes of the right length,
    and `translate` then turns each of those bytes into a character of the escape.
    """
    if data.isascii() and not data.translate(None, _NEED_NO_ESCAPE):
        return data.decode()
    if len(data) > _ESCAPE_BATCH:
        return "".join(_escaped_batches(data))
    stand_ins, _ = codecs.charmap_decode(data, "strict", _STAND_INS)
    return stand_ins.encode().translate(_FROM_STAND_INS).decode()


def quoted(data: bytes) -> str:
    """Return `escape(data)` in double quotes, without copying a long result to add the quotes."""
    if len(data) <= _ESCAPE_BATCH:
        return f'"{escape(data)}"'
    return "".join(['"', *_escaped_batches(data), '"'])


def _escaped_batches(data: bytes) -> list[str]:
    starts = range(0, len(data), _ESCAPE_BATCH)
    return [escape(data[start : start + _ESCAPE_BATCH]) for start in starts]


def _stand_in(byte: int) -> str:
    """Return the character that stands for `byte` in `escape`.

    A byte that needs no escape stands for itself. Otherwise the first byte of the character's UTF-8
    stands for the backslash, and each later byte for one character of `_AFTER_BACKSLASH`.
    """
    if byte in _NEED_NO_ESCAPE:
        return chr(byte)
    # In UTF-8, 0xC2 starts a character of two bytes, and 0xF1 a character of four.
    if byte in _ESCAPE_LETTERS:
        first, rest = 0xC2, bytes([_ESCAPE_LETTERS[byte]])
    else:
        first, rest = 0xF1, b"%03o" % byte
    return bytes([first, *(0x80 + _AFTER_BACKSLASH.index(each) for each in rest)]).decode()


_AFTER_BACKSLASH = b"01234567" + bytes(_ESCAPE_LETTERS.values())
_STAND_INS: Any = "".join(map(_stand_in, range(256)))
_FROM_STAND_INS = bytes.maketrans(
    bytes([0xC2, 0xF1, *range(0x80, 0x80 + len(_AFTER_BACKSLASH))]), b"\\\\" + _AFTER_BACKSLASH
)


def parse_integer(token: str) -> int:
    """Parse a decimal, octal or hexadecimal integer, with or without a minus sign."""
    match = _INTEGER.fullmatch(token.removeprefix("-"))
    if not match:
        raise ParseError(f"expected an integer, found {shown(token)}")
    hexadecimal, octal, decimal = match.groups()
    if decimal and len(decimal) > 40:  # Converting takes quadratic time.
        raise ParseError(f"expected an integer that fits 64 bits, found {len(decimal)} digits")
    if decimal:
        value = int(decimal)
    elif octal:
        value = int(octal, 8)
    else:
        value = int(hexadecimal, 16)
    return -value if token[0] == "-" else value


def parse_float(token: str) -> float:
    """Parse a decimal number, which may end in `f`, or `inf`, `infinity` or `nan` in any case."""
    unsigned = token.removeprefix("-")
    match = _FLOAT.fullmatch(unsigned)
    if not match and not (unsigned.isascii() and unsigned.lower() in ("inf", "infinity", "nan")):
        raise ParseError(f"expected a number, found {shown(token)}")
    value = float(match[1] if match else unsigned)
    return -value if token[0] == "-" else value


def parse_bool(token: str) -> bool:
    """Parse `true`, `True`, `t` or 1 as true, and `false`, `False`, `f` or 0 as false."""
    if token in ("true", "True", "t", "false", "False", "f"):
        return token[0] in "tT"
    if token[:1].isdigit() and parse_integer(token) < 2:
        return parse_integer(token) == 1
    raise ParseError(f"expected true or false, found {shown(token)}")
