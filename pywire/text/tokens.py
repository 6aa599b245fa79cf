"""The tokens of the text format. They are plain strings, and are placed only to report an error."""

from __future__ import annotations

import re
import unicodedata
from itertools import islice

from pywire.errors import ParseError, shown
from pywire.text.literals import NUMBER_PATTERN, STRING_PATTERN, parse_string

END = ""
"""The token after the last one."""

_TOKEN = rf"[{{}}:]|[A-Za-z_][A-Za-z0-9_]*|{STRING_PATTERN}|-?{NUMBER_PATTERN}|."

# TensorFlow's heredoc: `<<MARKER`, a line end, and all up to the first line that starts with the
# marker. An unclosed one takes the rest of the text, and `string_value` refuses it.
_HEREDOC = r"<<(?P<marker>[^\r\n]*\S)[ \t]*\r?(?=\n)(?s:.*?)\n(?P=marker)|<<(?s:.*)"


def _scanner(token: str) -> re.Pattern[str]:
    return re.compile(rf"[ \t-\r]*(?:#[^\r\n]*|({token})|\Z)", re.ASCII)


_SCANNER = _scanner(_TOKEN)
_HEREDOC_SCANNER = _scanner(f"{_HEREDOC}|{_TOKEN}")


def tokenize(text: str) -> list[str]:
    """The tokens of `text` without its comments, and then enough `END` to look ahead safely."""
    if "<<" in text:
        found = [match[1] for match in _HEREDOC_SCANNER.finditer(text) if match[1]]
    else:
        found = _SCANNER.findall(text)
        if "#" in text:  # A comment leaves an empty string, which would pass for `END`.
            found = list(filter(None, found))
    found += [END] * 4
    return found


def position_of(text: str, index: int) -> int:
    """Where the token with this index starts."""
    starts = (match.start(1) for match in _HEREDOC_SCANNER.finditer(text) if match[1])
    return next(islice(starts, index, None), len(text.rstrip()))


def is_string(token: str) -> bool:
    """Whether a token is a quoted string or a heredoc."""
    return token.startswith(('"', "'", "<<"))


def string_value(token: str) -> bytes:
    """The bytes of a quoted string or a heredoc."""
    if not token.startswith("<<"):
        return parse_string(token)
    opening, *lines = token.replace("\r\n", "\n").split("\n")
    marker = opening[2:].rstrip(" \t")
    if not marker or lines[-1:] != [marker]:
        raise ParseError(f"expected a line that starts with {shown(marker)} to close this heredoc")
    return "\n".join(lines[:-1]).encode()


def describe(token: str) -> str:
    """A token as an error message names it."""
    if token == END:
        return "the end of the text"
    if token in "\u2018\u2019\u201c\u201d\u201e":
        return f'the curly quote {token} (use a straight quote, ")'
    if len(token) == 1 and not " " <= token <= "~":
        return f"the character U+{ord(token):04X} {unicodedata.name(token, '')}".rstrip()
    return shown(token)
