"""Hex dumps with an offset on each line, from Wireshark, xxd, tcpdump, `hexdump -C` or `od -tx1`.

    00000000: 0a03 416e 6e                             ..Ann

The offsets are checked, so a lost line is noticed. A line with only `*` stands for repeats of the
line before it, up to the next offset.
"""

from __future__ import annotations

import re
from contextlib import suppress

from pywire.errors import ParseError, shown
from pywire.wire.limits import too_large

_OFFSET = r"[ \t]*(?:0x)?(?P<offset>[0-9a-f]{4,16})(?P<gap>:[ \t]+|[ \t]+|$)"
_WORD = r"(?:0x)?(?:[0-9a-f]{2})+(?!\S)"
# A word is a run of hex digits. Words are one space apart, or two after the eighth byte. A wider
# gap starts the column of letters.
_EIGHT_BYTES = r"(?:[0-9a-f]{2} ){8} (?=[0-9a-f]{2}(?!\S))"
_LINE = re.compile(
    rf"{_OFFSET}(?P<words>(?:{_EIGHT_BYTES})?(?:{_WORD}[ \t]?)*)(?P<letters>.*)", re.IGNORECASE
)


def is_dump(text: str) -> bool:
    """Whether hex text seems to be a dump, in which the first word of each line is an offset."""
    lines = text.lstrip()[:400].splitlines()
    first = _LINE.fullmatch(lines[0]) if lines else None
    second = _LINE.fullmatch(lines[1]) if len(lines) > 1 else None
    if not first or not first["words"]:
        return False
    offset, words = int(first["offset"], 16), _words(first)
    if ":" in first["gap"] or len(first["offset"]) % 2:
        return True
    if second and len(second["offset"]) == len(first["offset"]) != len(words[0]):
        # The second offset should exceed the first by the number of bytes on the first line. If
        # each word has several bytes, the last word may be padded, so the step may be smaller.
        step, size = int(second["offset"], 16) - offset, len("".join(words)) // 2
        if size - len(words[0]) // 2 < step <= size:
            return True
    is_bytes = all(len(word) == 2 for word in words)
    is_set_apart = offset % 16 == 0 and len(first["gap"]) > 1
    return is_bytes and (offset == 0 or is_set_apart)


def read_dump(text: str, max_size: int) -> bytes:
    """Return the bytes that a dump shows, or raise a `ParseError` with the line at fault."""
    lines = [(n, line.rstrip()) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    first = _parse_line(*lines[0])
    digits = first["offset"]
    is_set_apart = len(first["gap"]) > 1 and (":" in first["gap"] or not int(digits, 16))
    if len(lines) == 1 and len(digits) % 2 == 0 and not is_set_apart:
        reason = f"{shown(digits)} could be an offset or data; remove it, or write it as bytes"
        raise ParseError(reason, lines[0][0])
    # `od` and `xxd` print offsets in hex or in decimal. Offsets of seven digits may also be octal.
    by_base = {}
    for base in (16, 10, 8) if len(digits) == 7 else (16, 10):
        with suppress(ValueError):
            by_base[base] = _read_lines(lines, base, max_size)
    if len(digits) == 7 and len(set(by_base.values())) > 1:
        raise ParseError("the offsets could be octal, decimal or hex; run od with -v")
    if not by_base:
        return _read_lines(lines, 16, max_size)  # No base works, so raise the error for hex.
    return next(iter(by_base.values()))


def _read_lines(lines: list[tuple[int, str]], base: int, max_size: int) -> bytes:
    """Return the bytes of numbered lines, and check that their offsets add up in this `base`."""
    data, row, start = bytearray(), b"", None
    repeats = False
    for number, text in lines:
        if text.strip() == "*" and row:
            repeats = True
            continue
        line = _parse_line(number, text)
        offset = int(line["offset"], base)
        start = offset if start is None else start
        missing = offset - start - len(data)
        if offset - start > max_size:
            raise ParseError(too_large(offset - start, max_size), number)
        if repeats and missing > 0 and missing % len(row) == 0:
            data += row * (missing // len(row))
        elif missing:
            reason = f"the offset {line['offset']} does not follow from the lines before it"
            raise ParseError(reason, number)
        row, repeats = _bytes_of_line(line, number), False
        data += row
    if repeats:
        raise ParseError("expected an offset after the *, found the end", lines[-1][0])
    return bytes(data)


def _parse_line(number: int, text: str) -> re.Match[str]:
    line = _LINE.fullmatch(text)
    if not line:
        raise ParseError(f"expected an offset and hex digits, found {shown(text)}", number)
    return line


def _words(line: re.Match[str]) -> list[str]:
    return line["words"].lower().replace("0x", "").split()


def _bytes_of_line(line: re.Match[str], number: int) -> bytes:
    words = _words(line)
    # Only xxd and tcpdump, which write a colon, keep the two bytes of a word in their order.
    widest = 4 if ":" in line["gap"] else 2
    if any(len(word) > widest for word in words):
        reason = "the bytes of these words may be swapped; use xxd, hexdump -C or od -Ax -tx1"
        raise ParseError(reason, number)
    row = bytes.fromhex("".join(words))
    letters = line["letters"]
    if letters and not (letters[0] in " \t" and len(letters.strip()) <= len(row) + 2):
        raise ParseError(f"expected hex digits, found {shown(letters.strip())}", number)
    return row
