"""Binary as people paste it from a log, a debugger or a browser: hex, base64 or escaped bytes."""

from __future__ import annotations

import base64
import codecs
import re
from collections.abc import Iterable, Iterator

from pywire.errors import Advice, ParseError, shown
from pywire.files.kinds import PastedFormat
from pywire.files.raw_bytes.chunks import CHUNK, as_file
from pywire.files.raw_bytes.hex_dumps import is_dump, read_dump
from pywire.text.literals import unescape

C_ARRAY = re.compile(r"([\w \t]+\[\w*\]\s*=\s*)(\{\s*0[xX][^}]*\})(;?\s*(?:[\w \t]+=\s*\d+;\s*)?)")
"""The declaration of an array of bytes, as `xxd -i` prints it."""

_QUOTE = r"""\A\s*b?['"]|['"]"""
_LONE_DIGIT = re.compile(r"\b0[xX](?=[0-9a-fA-F]\b)")
_AROUND_HEX = re.compile(rf"{_QUOTE}|0[xX]|\\x|[,:;()\[\]{{}}-]")
_AROUND_BASE64 = re.compile(_QUOTE)
_ESCAPE = r"\\x[0-9a-fA-F]{2}"
_OPEN_STRING = rf"""b?['"](?:{_ESCAPE})*"""
_ONLY_ESCAPES = re.compile(rf"""(?:\s|{_ESCAPE}|{_OPEN_STRING}['"][,;]?)*(?:{_OPEN_STRING})?""")
_NOT_HEX = re.compile(r"[^0-9a-fA-F \t\r\n]")
_NOT_BASE64 = re.compile(r"[^A-Za-z0-9+/_=\s-]")
_URL_ESCAPE = re.compile(r"%([0-7][0-9a-fA-F])")
_BEFORE_STRING = re.compile(r"""[\s(]*(?:bytearray\()?b?(?=['"])""")
QUOTED_STRING = re.compile(
    r"""(?:'[^'\\\r\n]*(?:\\.[^'\\\r\n]*)*'|"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*")"""
)
_BYTE_OR_CHARACTER = re.compile(r"(?<!\\)(?:\\\\)*(\\u00[89a-fA-F][0-9a-fA-F])")
_AFTER_STRINGS = re.compile(r"[\s),;]*\Z")


def read_pasted(text: str, format: PastedFormat, max_size: int) -> bytes:
    """The bytes that `text` stands for, or a `ParseError` that points at the fault."""
    if format == "hex":
        return read_dump(text, max_size) if is_dump(text) else _read_hex(text)
    if format == "base64":
        return _read_base64(text)
    return _read_escaped(text)


def write_pasted(chunks: Iterable[bytes], format: PastedFormat) -> Iterator[bytes]:
    """`chunks` as one line of printable text."""
    if format == "hex":
        yield from (chunk.hex().encode() for chunk in chunks)
    elif format == "base64":
        file = as_file(chunks)
        while piece := file.read(3 * CHUNK):  # A multiple of three bytes needs no padding.
            yield base64.b64encode(piece)
    else:
        yield b"b'"
        yield from (codecs.escape_encode(chunk)[0] for chunk in chunks)
        yield b"'"
    yield b"\n"


def _read_hex(text: str) -> bytes:
    """Read `089601`, `08 96 01`, `08:96:01`, `{0x8, 0x96, 0x1}` or `"\\x08\\x96\\x01"`."""
    if array := C_ARRAY.fullmatch(text):
        text = re.sub(r"\S", " ", array[1]) + array[2]
    # In text such as `\x08a`, the `a` means the byte 0x61, and would be misread as a hex digit. So
    # if the text has any `\x` escape, every byte must be written as an escape.
    rest = _ONLY_ESCAPES.sub("", text, count=1) if "\\x" in text else ""
    if rest:
        error = _error("expected every byte as \\x and two hex digits", text, len(text) - len(rest))
        raise error.advise(
            Advice("for bytes as Python or C prints them, pass {}", format="escaped")
        )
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
    """Read either alphabet of RFC 4648, padded or not, on any number of lines or from a URL."""
    letters = _blanked(_AROUND_BASE64, text)
    letters = _URL_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)).ljust(3), letters)
    if stray := _NOT_BASE64.search(letters):
        raise _error(f"expected base64, found {shown(stray[0])}", text, stray.start())
    parts = []
    # gRPC-Web encodes each message separately and joins the results. So `=` padding can occur in
    # the middle of the text, and each piece is decoded separately.
    for part in re.finditer(r"[^=]+", letters):
        run = "".join(part[0].split())
        if len(run) % 4 == 1:
            last = part.start() + len(part[0].rstrip()) - 1
            raise _error("expected base64, found a last letter that makes no byte", text, last)
        parts.append(base64.urlsafe_b64decode(run + "=" * (-len(run) % 4)))
    return b"".join(parts)


def _read_escaped(text: str) -> bytes:
    """Read `b'\\n\\x03Ada'` and `"\\012\\003Ada"`, several such strings, or one with no quotes."""
    if unclear := _BYTE_OR_CHARACTER.search(text):
        reason = f"{unclear[1]} could be one byte, as from JavaScript, or two of UTF-8; write \\x"
        raise _error(reason, text, unclear.start(1))
    if not _BEFORE_STRING.match(text):
        line = text.rstrip("\r\n")
        if "\n" in line:
            raise _error("expected one line, or quotes around each", text, line.index("\n"))
        return _unescaped(text, 0, len(line))
    parts, position = [], 0
    while before := _BEFORE_STRING.match(text, position):
        string = QUOTED_STRING.match(text, before.end())
        if not string:
            raise _error("expected a closing quote on this line", text, before.end())
        parts.append(_unescaped(text, string.start() + 1, string.end() - 1))
        position = string.end()
    if not _AFTER_STRINGS.match(text, position):
        raise _error("expected nothing more after the closing quote", text, position)
    return b"".join(parts)


def _unescaped(text: str, start: int, stop: int) -> bytes:
    try:
        return unescape(text[start:stop])
    except ParseError as error:
        error.locate(text, start)
        raise


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Return `text` with each match replaced by as many spaces, so that positions stay the same."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def _error(reason: str, text: str, position: int) -> ParseError:
    error = ParseError(reason)
    error.locate(text, position)
    return error
