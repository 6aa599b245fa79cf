"""Reading strings with backslash escapes, for the text format and for Protoscope (see `lab`).

A tensor can be one string of a gigabyte. So a long string stays where it is in the text, and is
searched and decoded in small pieces. The two languages differ only in which escapes they have.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

PIECE_LENGTH = 16384
_LONGEST_ESCAPE = len(r"\U0010ffff")

# These skip each quote that follows exactly one backslash, since that quote is surely escaped.
_POSSIBLE_CLOSER = {quote: re.compile(rf"{quote}(?<![^\\]\\.)") for quote in "\"'"}


def pieces(text: str, start: int, end: int) -> Iterator[str]:
    """Yield `text[start:end]` in short pieces, never cutting a backslash escape in two.

    `start` must not point into the middle of an escape.
    """
    while end - start > PIECE_LENGTH:
        piece = text[start : start + PIECE_LENGTH]
        last_backslash = piece.rfind("\\", -_LONGEST_ESCAPE)
        if last_backslash >= 0:
            # Cut before the last backslash, or after it if it is the second of a pair.
            piece = piece[:last_backslash]
            backslashes_before = len(piece) - len(piece.rstrip("\\"))
            if backslashes_before % 2:
                piece += "\\"
        yield piece
        start += len(piece)
    yield text[start:end]


def find_closing_quote(text: str, opening: int, *, same_line: bool) -> int | None:
    """Return the position of the quote that closes the string which starts at `opening`.

    Return `None` if the string is not closed or, with `same_line`, not closed on its own line.
    """
    quote, position = text[opening], opening + 1
    for piece in pieces(text, position, len(text)):
        match = _POSSIBLE_CLOSER[quote].search(piece)
        found = match.start() if match else -1
        if found > 0 and piece[found - 1] == "\\":
            # Several backslashes come before the quote. Blank out the escapes, and search again.
            found = piece.replace("\\\\", "__").replace("\\" + quote, "__").find(quote)
        if same_line and "\n" in (piece if found < 0 else piece[:found]):
            return None
        if found >= 0:
            return position + found
        position += len(piece)
    return None


class Escapes:
    """The escapes of one language.

    `pattern` matches any backslash with the rest of its escape, and has no groups. `value_of`
    gives the bytes for such a match, or raises.

    `as_in_python` lists the escapes that are safe to give to Python's faster decoder, each by the
    character after its backslash, such as `n` for a newline. An escape is safe if Python either
    decodes it as this language does or raises an error.
    """

    def __init__(
        self, pattern: bytes, value_of: Callable[[bytes], bytes], as_in_python: bytes
    ) -> None:
        self._split = re.compile(b"(%s)" % pattern, re.DOTALL).split
        self._value_of = lru_cache(maxsize=8192)(value_of)
        self._marks = bytes(byte if byte in as_in_python else ord("?") for byte in range(256))

    def undo(self, piece: str) -> bytes:
        """Return the bytes of a piece of a string, with each escape replaced by its value.

        Python's own decoder does the work where it is safe, since it is much faster.
        """
        raw = piece.encode()
        if "\\" not in piece:
            return raw
        # `marked` has `?` in place of each byte that is not in `as_in_python`, so `\?` shows an
        # escape that Python might decode wrongly. An escaped backslash can cause a false alarm:
        # `\\z` becomes `\\?`. So if `\?` is found, blank out the `\\` pairs and search again.
        marked = raw.translate(self._marks)
        if marked.find(b"\\?") < 0 or marked.replace(b"\\\\", b"__").find(b"\\?") < 0:
            try:
                return codecs.escape_decode(raw)[0]
            except ValueError:  # `\x` with fewer than two digits, or a backslash at the end.
                pass
        parts = self._split(raw)
        parts[1::2] = map(self._value_of, parts[1::2])
        return b"".join(parts)
