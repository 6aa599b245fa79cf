"""The literals of Protoscope, in both directions. A reader's `ParseError` has no place yet."""

from __future__ import annotations

import math
import re

from pywire.errors import ParseError, shown
from pywire.model.scalars import DOUBLE, FLOAT
from pywire.wire import WireType, encode_varint, encode_zigzag, round_to_float32, to_signed
from pywire.wire.floats import shortest_float32

INTEGER = r"-?(?:0x[0-9a-fA-F]+|[0-9]+)"
REAL = r"-?(?:0x[0-9a-fA-F]+\.[0-9a-fA-F]+(?:[pP]-?[0-9]+)?|[0-9]+\.[0-9]+(?:[eE]-?[0-9]+)?)"

FLOATS = {32: FLOAT, 64: DOUBLE}
FIXED_BITS = {WireType.I32: 32, WireType.I64: 64}

_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{2})|([0-3][0-7]{2}|[0-7]{1,2}(?![0-7]))|([\\\"n])|)")
_NAMED_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n"}


def read_integer(text: str, bits: int) -> int:
    """An integer that fits `bits` bits, signed or unsigned."""
    digits = text.lstrip("-").removeprefix("0x").lstrip("0") or "0"
    if len(digits) <= 20:  # Converting a longer one takes quadratic time.
        value = int(digits, 16 if "x" in text else 10) * (-1 if text[0] == "-" else 1)
        if -(2 ** (bits - 1)) <= value < 2**bits:
            return value
    raise ParseError(f"expected an integer that fits {bits} bits, found {shown(text)}")


def read_real(text: str, bits: int) -> int:
    """The IEEE 754 pattern of a finite float."""
    try:
        value = float.fromhex(text) if "x" in text else float(text)
    except OverflowError:
        value = math.inf
    if math.isinf(round_to_float32(value) if bits == 32 else value):
        raise ParseError(f"expected a float that fits {bits} bits, found {shown(text)}")
    return FLOATS[bits].to_raw(value)


def read_hex(digits: str) -> bytes:
    """The bytes between two backticks."""
    stray = re.search("[^0-9a-fA-F]", digits)
    if stray:
        raise ParseError(f"expected only hex digits between backticks, found {shown(stray[0])}")
    if len(digits) % 2:
        raise ParseError(f"expected an even number of hex digits, found {len(digits)}")
    return bytes.fromhex(digits)


def read_string(body: str) -> bytes:
    """The bytes between two quotes."""
    raw = body.encode()
    result = bytearray()
    done = 0
    for match in _ESCAPE.finditer(raw):  # `sub` would hold an object for each escape.
        result += raw[done : match.start()] + _unescape(match)
        done = match.end()
    return bytes(result) + raw[done:]


def _unescape(match: re.Match[bytes]) -> bytes:
    in_hex, in_octal, named = match.groups()
    if named:
        return named.replace(b"n", b"\n")
    if in_hex or in_octal:
        return bytes([int(in_hex, 16) if in_hex else int(in_octal, 8)])
    found = match.string[match.end() : match.end() + 3].decode("utf-8", "replace")
    raise ParseError(
        r'expected \, ", n, x and two hex digits, or an octal number up to 377 after a backslash, '
        f"found {shown(found)}"
    )


def varint_bytes(value: int, zigzag: bool = False, padding: int = 0) -> bytes:
    """The varint that an integer token stands for."""
    return encode_varint(encode_zigzag(to_signed(value, 64)) if zigzag else value, padding)


def write_hex(data: bytes) -> str:
    """A hex literal."""
    return f"`{data.hex()}`"


def write_string(data: bytes) -> str:
    """A quoted string that holds nothing but printable characters."""
    text = data.decode("utf-8", "surrogateescape")
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return f'"{text.translate({ord(char): _escape(char) for char in set(text)})}"'


def _escape(char: str) -> str:
    if char.isprintable() or char == "\n":
        return _NAMED_ESCAPES.get(char, char)
    return "".join(f"\\x{byte:02x}" for byte in char.encode("utf-8", "surrogateescape"))


def write_real(pattern: int, bits: int) -> str:
    """The shortest literal for a float. A NaN has no spelling but its pattern."""
    value = FLOATS[bits].from_raw(pattern)
    if math.isnan(value):
        return f"{pattern:#x}i{bits}"
    if math.isinf(value):
        return f"{value}{bits}"
    mantissa, _, exponent = repr(shortest_float(value, bits)).partition("e")
    text = mantissa + ("" if "." in mantissa else ".0") + (f"e{int(exponent)}" if exponent else "")
    return text + ("i32" if bits == 32 else "")


def shortest_float(value: float, bits: int) -> float:
    """The number with the fewest digits that a float of this width cannot tell from `value`."""
    return float(shortest_float32(value)) if bits == 32 else value
