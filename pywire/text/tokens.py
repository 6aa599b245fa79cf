"""Cuts text into tokens ("Lexical Elements"): names, numbers, strings and single characters.

For speed, a token is a plain string with no position. When there is an error to report,
`find_token` scans the text again to find the position.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from pywire.errors import ParseError, shown
from pywire.text.escaped_strings import find_closing_quote
from pywire.text.literals import NUMBER_PATTERN, STRING_PATTERN, parse_string, unescape

BEGIN, END = " ", ""
"""Made-up tokens for the start and the end of the text. They act as the outermost braces."""

STRING_STARTS = ('"', "'", "<<")

_TOKEN = rf"[{{}}:]|[A-Za-z_][A-Za-z0-9_]*|{STRING_PATTERN}|-?{NUMBER_PATTERN}"

# TensorFlow's heredoc: `<<MARKER`, a line end, and everything up to the first line that starts with
# the marker. An unclosed heredoc takes the rest of the text, and `string_value` refuses it.
_HEREDOC = r"<<(?P<marker>[^\r\n]*\S)[ \t]*(?s:\r?(?=\n).*?\n|(?=\r[^\n]).*?\r)(?P=marker)"


def _scanner(token: str) -> re.Pattern[str]:
    """Compile a pattern that skips white space, and then captures the next token in group 1.

    The group is empty if a comment or the end of the text comes next.
    """
    return re.compile(rf"[ \t-\r]*(?:({token}|<<(?s:.*)|[^#])|#[^\r\n]*|\Z)", re.ASCII)


_BATCH_LENGTH = 8192
_BRACE_AT_LINE_END = re.compile(r"\}\r?\n")
_NOT_BLANK = re.compile(r"[^ \t-\r]")
_LINE_END = re.compile(r"[\r\n]")
_SCANNER = _scanner(_TOKEN)
_HEREDOC_SCANNER = _scanner(f"{_TOKEN}|{_HEREDOC}")


class LongString(str):
    """A token that refers to the long quoted string at `text[start:end]` without copying it.

    As a `str`, the token is only the start of the string, which is enough for an error message.
    It never ends in a quote, so it cannot be taken for a whole string. `string_value` reads it.
    """

    HEAD_LENGTH = 100

    text: str
    start: int
    end: int

    def __new__(cls, text: str, start: int, end: int) -> LongString:
        token = super().__new__(cls, text[start : start + cls.HEAD_LENGTH] + "...")
        token.text, token.start, token.end = text, start, end
        return token


def token_batches(text: str, *, copy_strings: bool = True) -> Iterator[list[str]]:
    """Yield the tokens of `text` in lists (batches), leaving out comments.

    A single list of all tokens would take more memory than the message, and be slower to read.
    Each batch ends with a `}` or with two adjacent strings, except the last, which ends with `END`.
    If `copy_strings` is false, a long string may be given as a `LongString` to avoid copying it.
    """
    if len(text) <= _BATCH_LENGTH and "<<" not in text:
        yield [*filter(None, _SCANNER.findall(text)), END]
        return
    batch: list[str] = []
    for start, end, tokens in _stretches(text):
        if copy_strings and isinstance(tokens[0], LongString):
            tokens = [text[start:end]]
        batch += tokens
        if batch[-1] == "}" or sum(each.startswith(STRING_STARTS) for each in batch[-2:]) == 2:
            yield batch
            batch = []
    batch.append(END)
    yield batch


def located_tokens(text: str) -> Iterator[tuple[str, int]]:
    """Yield each token with the position where it starts. The last token is `END`."""
    for start, end, tokens in _stretches(text):
        if isinstance(tokens[0], LongString):
            yield text[start:end], start
        else:
            starts = (match.start(1) for match in _SCANNER.finditer(text, start, end) if match[1])
            yield from zip(tokens, starts, strict=False)
    yield END, len(text.rstrip())


def find_token(text: str, index: int) -> tuple[str, int]:
    """Return the token with this index, and the position in `text` where it starts."""
    for start, end, tokens in _stretches(text):
        if index >= len(tokens):
            index -= len(tokens)
        elif isinstance(tokens[index], LongString):
            return text[start:end], start
        else:
            matches = (match for match in _SCANNER.finditer(text, start, end) if match[1])
            return tokens[index], next(islice(matches, index, None)).start(1)
    return END, len(text.rstrip())


def _stretches(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """Cut the text into short stretches, and yield the start, the end and the tokens of each.

    A stretch with no tokens is left out. A heredoc, or a token that a cut would split, is read
    again as a stretch of its own. So `_SCANNER` never has to work through a long string.
    """
    start = 0
    while start < len(text):
        end, may_be_split = _end_of_stretch(text, start)
        found = _SCANNER.findall(text, start, end)
        last = found[-2]  # The very last match is the empty one at the end.
        is_unfinished = last.startswith("<<") or (may_be_split and last != "")
        if is_unfinished:
            found[-2] = ""
            end -= len(last)
        if tokens := list(filter(None, found)):
            yield start, end, tokens
        if is_unfinished:
            token, token_end = _token_at(text, end)
            yield end, token_end, [token]
            end = token_end
        elif may_be_split:  # The cut is in a comment.
            comment_end = _LINE_END.search(text, end)
            end = comment_end.end() if comment_end else len(text)
        start = end


def _end_of_stretch(text: str, start: int) -> tuple[int, bool]:
    """Return where the stretch from `start` ends, and whether that may split a token or a comment.

    The best place is after a `}` at the end of a line, and the next best is any line end. A very
    long line is cut after a character that is not blank.
    """
    limit = start + 2 * _BATCH_LENGTH
    if brace := _BRACE_AT_LINE_END.search(text, start + _BATCH_LENGTH, limit):
        return brace.end(), False
    line_end = text.find("\n", limit, limit + 16 * _BATCH_LENGTH)
    if line_end >= 0:
        return line_end + 1, False
    if character := _NOT_BLANK.search(text, limit):
        return character.end(), True
    return len(text), False


def _token_at(text: str, start: int) -> tuple[str, int]:
    """Return the token that starts at `start`, and the position after it."""
    if text[start] not in "\"'":
        # Matching a heredoc needs an extra regex group for its marker, and that group slows down
        # every match. So `_SCANNER` leaves it out, and `_HEREDOC_SCANNER` is used only here.
        match = _HEREDOC_SCANNER.match(text, start)
        assert match
        return match[1], match.end()
    closing = find_closing_quote(text, start, same_line=True)
    if closing is None:
        line_end = text.find("\n", start)
        end = line_end if line_end >= 0 else len(text)
        return text[start:end], end
    end = closing + 1
    if end - start > LongString.HEAD_LENGTH:
        return LongString(text, start, end), end
    return text[start:end], end


def string_value(token: str) -> bytes:
    """Return the bytes that a quoted string or a heredoc stands for."""
    if type(token) is LongString:
        return unescape(token.text, token.start + 1, token.end - 1)
    if token[:1] in ('"', "'"):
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
    """Return the error "expected `what`, found `token`", for a token that is out of place."""
    return ParseError(f"expected {what}, found {describe(token)}")


def describe(token: str) -> str:
    """Return the words for a token in an error message, such as "the end of the text"."""
    if token == END:
        return "the end of the text"
    if token in "\u2018\u2019\u201c\u201d\u201e":
        return f'the curly quote {token} (use a straight quote, ")'
    if len(token) == 1 and not " " <= token <= "~":
        return f"the character U+{ord(token):04X} {unicodedata.name(token, '')}".rstrip()
    # A string that is not closed on its own line may have run on. Show only its first line.
    return shown(token if token.startswith("<<") else token.partition("\n")[0])
