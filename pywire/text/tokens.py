"""Text to tokens ("Lexical Elements"): names, numbers, strings and single characters.

A token is a plain string that does not know where it stands. `find_token` works that out when
there is an error to report.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from pywire.errors import ParseError, shown
from pywire.text.literals import NUMBER_PATTERN, STRING_PATTERN, parse_string

BEGIN, END = " ", ""
"""These stand before the first token and after the last, as the braces of the whole text."""

STRING_STARTS = ('"', "'", "<<")

_TOKEN = rf"[{{}}:]|[A-Za-z_][A-Za-z0-9_]*|{STRING_PATTERN}|-?{NUMBER_PATTERN}"

# TensorFlow's heredoc: `<<MARKER`, a line end, and all up to the first line that starts with the
# marker. An unclosed one takes the rest of the text, and `string_value` refuses it.
_HEREDOC = r"<<(?P<marker>[^\r\n]*\S)[ \t]*(?s:\r?(?=\n).*?\n|(?=\r[^\n]).*?\r)(?P=marker)"


def _scanner(token: str) -> re.Pattern[str]:
    """Its first group is the next token, and is empty for a comment or the end of the text."""
    return re.compile(rf"[ \t-\r]*(?:({token}|<<(?s:.*)|[^#])|#[^\r\n]*|\Z)", re.ASCII)


_BATCH_LENGTH = 8192
_BRACE_AT_LINE_END = re.compile(r"\}\r?\n")
_SCANNER = _scanner(_TOKEN)
_HEREDOC_SCANNER = _scanner(f"{_TOKEN}|{_HEREDOC}")


def token_batches(text: str) -> Iterator[list[str]]:
    """The tokens of `text` without its comments. A batch ends with a `}`, or the last with `END`.

    All at once, the tokens would take more memory than the message, and be slower to read.
    """
    tokens: list[str] = []
    start = 0
    while start < len(text):
        cut = _BRACE_AT_LINE_END.search(text, start + _BATCH_LENGTH)
        end = cut.end() if cut else len(text)
        tokens += filter(None, _SCANNER.findall(text, start, end))
        if tokens and tokens[-1].startswith("<<"):
            # The group that a heredoc needs slows down every token, so it is not used until now.
            matches = _HEREDOC_SCANNER.finditer(text, end - len(tokens.pop()))
            tokens += [match[1] for match in matches if match[1]]
            break
        if tokens and tokens[-1] == "}":  # It is not, if the brace was in a comment.
            yield tokens
            tokens = []
        start = end
    tokens.append(END)
    yield tokens


def located_tokens(text: str) -> Iterator[tuple[str, int]]:
    """Each token with the position where it starts, and then `END`."""
    for match in _HEREDOC_SCANNER.finditer(text):
        if match[1]:
            yield match[1], match.start(1)
    yield END, len(text.rstrip())


def find_token(text: str, index: int) -> tuple[str, int]:
    """The token with this index, and where it starts."""
    return next(islice(located_tokens(text), index, None), None) or (END, len(text.rstrip()))


def string_value(token: str) -> bytes:
    """The bytes of a quoted string or a heredoc."""
    if token.startswith(('"', "'")):
        return parse_string(token)
    if not token.startswith("<<"):
        raise expected("a string", token)
    # The opening line shows how lines end. Among lines that end in LF, a lone CR is content.
    line_end = "\r" if re.match(r"[^\r\n]*\r[^\n]", token) else "\n"
    opening, *lines = token.replace("\r\n", "\n").split(line_end)
    marker = opening[2:].rstrip(" \t")
    if not marker or lines[-1:] != [marker]:
        raise ParseError(f"expected a line that starts with {shown(marker)} to close this heredoc")
    return "\n".join(lines[:-1]).encode()


def expected(what: str, token: str) -> ParseError:
    """The error for a token that the grammar does not allow in its place."""
    return ParseError(f"expected {what}, found {describe(token)}")


def describe(token: str) -> str:
    """A token as an error message names it."""
    if token == END:
        return "the end of the text"
    if token in "\u2018\u2019\u201c\u201d\u201e":
        return f'the curly quote {token} (use a straight quote, ")'
    if len(token) == 1 and not " " <= token <= "~":
        return f"the character U+{ord(token):04X} {unicodedata.name(token, '')}".rstrip()
    # An unclosed quote may have matched one on a later line.
    return shown(token if token.startswith("<<") else token.partition("\n")[0])
