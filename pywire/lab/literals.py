"""Read and write the literals of Protoscope: numbers, strings and hex.

A `ParseError` raised here has no line or column. The assembler adds them.
"""

from __future__ import annotations

import binascii
import io
import math
import re

from pywire.errors import ParseError, shown
from pywire.model.scalars import DOUBLE, FLOAT
from pywire.text.escaped_strings import PIECE_LENGTH, Escapes, pieces
from pywire.wire import WireType, encode_varint, encode_zigzag, round_to_float32, to_signed
from pywire.wire.floats import shortest_float32

INTEGER = r"-?(?:0x[0-9a-fA-F]+|[0-9]+)"
REAL = r"-?(?:0x[0-9a-fA-F]+\.[0-9a-fA-F]+(?:[pP]-?[0-9]+)?|[0-9]+\.[0-9]+(?:[eE]-?[0-9]+)?)"

FLOATS = {32: FLOAT, 64: DOUBLE}
FIXED_BITS = {WireType.I32: 32, WireType.I64: 64}

_NAMED_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n"}


def read_integer(text: str, bits: int) -> int:
    """Parse a decimal or hex integer, which must fit `bits` bits as either signed or unsigned."""
    digits = text.lstrip("-").removeprefix("0x").lstrip("0") or "0"
    if len(digits) <= 20:  # Converting a longer one takes quadratic time.
        value = int(digits, 16 if "x" in text else 10)
        if text.startswith("-"):
            value = -value
        if -(2 ** (bits - 1)) <= value < 2**bits:
            return value
    raise ParseError(f"expected an integer that fits {bits} bits, found {shown(text)}")


def read_real(text: str, bits: int) -> int:
    """Parse a finite float of `bits` bits, and return its IEEE 754 bits as an integer."""
    try:
        value = float.fromhex(text) if "x" in text else float(text)
    except OverflowError:
        value = math.inf
    if math.isinf(round_to_float32(value) if bits == 32 else value):
        raise ParseError(f"expected a float that fits {bits} bits, found {shown(text)}")
    return FLOATS[bits].to_raw(value)


def read_hex(digits: str) -> bytes:
    """Return the bytes for the hex digits that stand between two backticks."""
    try:
        return binascii.a2b_hex(digits)
    except ValueError:
        stray = re.search("[^0-9a-fA-F]", digits)
    if stray:
        raise ParseError(f"expected only hex digits between backticks, found {shown(stray[0])}")
    raise ParseError(f"expected an even number of hex digits, found {len(digits)}")


def read_string(text: str, start: int, end: int) -> bytes:
    """Return the bytes for `text[start:end]`, the inside of a quoted string."""
    try:
        if end - start <= PIECE_LENGTH:
            return _ESCAPES.undo(text[start:end])
        result = io.BytesIO()
        for piece in pieces(text, start, end):
            result.write(_ESCAPES.undo(piece))
            start += len(piece)
        return result.getvalue()
    except KeyError:
        raise _bad_escape(text, start, end) from None


def _escape_value(escape: bytes) -> bytes:
    """The byte for one escape, given with its backslash. A bad escape raises `KeyError`."""
    if escape[1:2] == b"x":
        return bytes([int(escape[2:], 16)])
    if escape[1:].isdigit():
        return bytes([int(escape[1:], 8)])
    return {b"\\\\": b"\\", b'\\"': b'"', b"\\n": b"\n"}[escape]


def _bad_escape(text: str, start: int, end: int) -> ParseError:
    """Return the error for the first backslash in `text[start:end]` that is not a valid escape."""
    matches = re.compile(_ESCAPE).finditer(text, start, end)
    after = next(match.end() for match in matches if match[0] == "\\")
    found = text[after : min(after + 3, end)].encode()[:3].decode("utf-8", "replace")
    return ParseError(
        r'expected \, ", n, x and two hex digits, or an octal number up to 377 after a backslash, '
        f"found {shown(found)}"
    )


_ESCAPE = r'\\(?:x[0-9a-fA-F]{2}|[0-3][0-7]{2}|[0-7]{1,2}(?![0-7])|[\\"n]|)'
_ESCAPES = Escapes(_ESCAPE.encode(), _escape_value, as_in_python=b'nx\\"0123')


def varint_bytes(value: int, zigzag: bool = False, padding: int = 0) -> bytes:
    """Return the varint for an integer token, with `padding` more bytes than it needs."""
    return encode_varint(encode_zigzag(to_signed(value, 64)) if zigzag else value, padding)


def write_hex(data: bytes) -> str:
    """Return `data` as hex digits between backticks."""
    return f"`{data.hex()}`"


def write_string(data: bytes) -> str:
    """Return `data` as a quoted string, with every unprintable character escaped."""
    text = data.decode("utf-8", "surrogateescape")
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return f'"{text.translate({ord(char): _escape(char) for char in set(text)})}"'


def _escape(char: str) -> str:
    if char.isprintable() or char == "\n":
        return _NAMED_ESCAPES.get(char, char)
    return "".join(f"\\x{byte:02x}" for byte in char.encode("utf-8", "surrogateescape"))


def write_real(pattern: int, bits: int) -> str:
    """The shortest literal for the float whose IEEE 754 bits are `pattern`.

    Protoscope has no literal for NaN, so a NaN is written as a hex integer with the same bits.
    """
    value = FLOATS[bits].from_raw(pattern)
    if math.isnan(value):
        return f"{pattern:#x}i{bits}"
    if math.isinf(value):
        return f"{value}{bits}"
    mantissa, _, exponent = repr(shortest_float(value, bits)).partition("e")
    text = mantissa if "." in mantissa else f"{mantissa}.0"
    if exponent:
        text += f"e{int(exponent)}"
    return f"{text}i32" if bits == 32 else text


def shortest_float(value: float, bits: int) -> float:
    """The number with the fewest digits that rounds to `value` as a float of `bits` bits."""
    return float(shortest_float32(value)) if bits == 32 else value
