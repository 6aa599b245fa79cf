"""Guesses whether a payload is a string, a message or other bytes, when there is no schema.

A payload is the bytes after a length. Strings, bytes and sub-messages are all written that way,
with the wire type LEN, so the guess can be wrong. The commands `explain`, `infer` and `diff --raw`
all use it. `convert --raw` does not, since it must print exactly what protoc prints.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Collection
from itertools import pairwise
from typing import Literal, TypeAlias

from pywire.errors import DecodeError
from pywire.wire import MAX_DEPTH, Buffer, iter_spans

PayloadKind: TypeAlias = Literal["string", "message", "bytes"]

_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f]")
"""The control characters, except for tabs and line ends."""

_EXAMINED_BYTES = 65536
"""Only this many bytes at the start of a payload are examined to decide whether it is text."""


def judge_payloads(payloads: Collection[Buffer], depth: int = MAX_DEPTH) -> PayloadKind:
    """Guess whether the payloads of one field are strings, messages or bytes.

    A payload with groups nested more than `depth` levels deep does not count as a message.
    """
    # Many words parse as fields by chance, but few messages are all printable.
    if all(map(is_all_printable, payloads)):
        return "string"
    try:
        in_order = [_has_fields_in_order(payload, depth) for payload in payloads]
    except DecodeError:
        return "string" if is_text(payloads) else "bytes"
    # Encoders write fields in ascending order of number. Text that happens to parse as a message
    # seldom has its fields in that order.
    if not all(in_order) and _share_of_controls(payloads) < 0.01:
        return "string"
    return "message"


def is_all_printable(payload: Buffer) -> bool:
    """Whether a payload is UTF-8 in which every character is printable."""
    text = _start_as_text(payload)
    return text is not None and text.isprintable()


def is_text(payloads: Collection[Buffer]) -> bool:
    """Whether payloads are UTF-8, with few control characters."""
    return _share_of_controls(payloads) < 0.1


def has_no_controls(payload: Buffer) -> bool:
    """Whether a payload is UTF-8 with no control characters but tabs and line ends."""
    return _share_of_controls([payload]) == 0


def is_utf8(payload: Buffer) -> bool:
    """Whether a payload could be a string at all."""
    return _start_as_text(payload) is not None


def _has_fields_in_order(payload: Buffer, depth: int) -> bool:
    """Whether the field numbers never decrease.

    Raises `DecodeError` if the bytes are not fields.
    """
    numbers = [span.number for span in iter_spans(payload, depth=depth)]
    return all(first <= second for first, second in pairwise(numbers))


def _share_of_controls(payloads: Collection[Buffer]) -> float:
    """Return the share of control characters, from 0 to 1. Return 1 if a payload is not UTF-8."""
    controls = characters = 0
    for payload in payloads:
        text = _start_as_text(payload)
        if text is None:
            return 1
        controls += _CONTROL.subn("", text)[1]
        characters += len(text)
    return controls / max(characters, 1)


def _start_as_text(payload: Buffer) -> str | None:
    """Return the first `_EXAMINED_BYTES` of a payload as text, or `None` if they are not UTF-8."""
    is_whole = len(payload) <= _EXAMINED_BYTES  # If not, the start may end inside a character.
    try:
        return codecs.utf_8_decode(payload[:_EXAMINED_BYTES], "strict", is_whole)[0]
    except UnicodeDecodeError:
        return None
