"""Turns the input of a parser, which may be text or bytes, into a checked `str`."""

from __future__ import annotations

import json

from pywire.errors import ParseError, shown
from pywire.wire.limits import too_large


def source_text(source: object, max_size: int) -> str:
    """Return `source` as text with no byte order mark. Bytes may be UTF-8, UTF-16 or UTF-32.

    Raise `ParseError` if the input is too large, or is not valid Unicode.
    """
    if not isinstance(source, (str, bytes, bytearray)):
        raise ParseError(f"expected text to parse, found {shown(source)}")
    if len(source) > max_size:
        raise ParseError(too_large(len(source), max_size))
    try:
        text = source if isinstance(source, str) else source.decode(json.detect_encoding(source))
        if not text.isascii():
            text.encode()  # Raises if the text has a lone surrogate, which is not a character.
    except UnicodeDecodeError as fault:
        before = fault.object[: fault.start].decode(fault.encoding, "replace")
        found = f"the byte 0x{fault.object[fault.start]:02x}"
        error = ParseError(
            f"expected {fault.encoding.upper()}, found {found}; save the file as UTF-8"
        )
    except UnicodeEncodeError as fault:
        before = fault.object[: fault.start]
        error = ParseError("expected text, found a lone surrogate")
    else:
        return text.removeprefix("\ufeff")
    error.locate(before, len(before))
    raise error
