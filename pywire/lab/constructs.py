"""Building blocks that `grammar.py` needs and the package `construct` lacks.

`Embedded` is also here. It puts a pywire message inside a `construct` structure.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import construct as c

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import DecodeError, EncodeError, shown
from pywire.model.message import Message
from pywire.model.schema import schema_of

if TYPE_CHECKING:
    _Adapter = c.Adapter[Any, Any, Any, Any]
    _Construct = c.Construct[None, None]
else:
    _Adapter, _Construct = c.Adapter, c.Construct


class GrammarError(DecodeError, c.ConstructError):  # type: ignore[misc]
    """Invalid bytes found while parsing with `construct`.

    Both `except DecodeError` and `except ConstructError` catch this error.
    """


class Padded(int):
    """A number whose varint has `padding` more bytes than it needs."""

    padding: int

    def __new__(cls, value: int, padding: int = 0) -> Padded:
        number = super().__new__(cls, value)
        number.padding = padding
        return number


class Varint(_Adapter):
    """A varint of at most `longest` bytes.

    The `VarInt` of `construct` does not serve here: it has no limit, and it forgets padding.
    """

    def __init__(self, longest: int) -> None:
        last = c.RepeatUntil(lambda byte, seen, _: byte < 0x80 or len(seen) == longest, c.Byte)
        super().__init__(c.ExprValidator(last, lambda digits, _: digits[-1] < 0x80))
        self.longest = longest

    def _decode(self, obj: list[int], context: Any, path: str) -> Padded:
        value = sum((byte & 0x7F) << 7 * index for index, byte in enumerate(obj))
        return Padded(value, len(obj) - _shortest_size(value))

    def _encode(self, obj: int, context: Any, path: str) -> list[int]:
        if obj < 0:
            raise c.IntegerError(f"expected an unsigned value, found {obj}", path)
        size = _shortest_size(obj) + getattr(obj, "padding", 0)
        digits = [(obj >> 7 * index) & 0x7F for index in range(size)]
        return [digit | 0x80 for digit in digits[:-1]] + digits[-1:]


def _shortest_size(value: int) -> int:
    """Return the number of bytes in the shortest varint for `value`."""
    return max(1, (value.bit_length() + 6) // 7)


class Require(_Construct):
    """Like `Check`, with an error that says what was expected, and where."""

    def __init__(self, holds: Callable[[Any], bool], expected: str) -> None:
        super().__init__()
        self.flagbuildnone = True
        self.holds = holds
        self.expected = expected

    def _parse(self, stream: Any, context: Any, path: str) -> None:
        offset = stream.tell()
        if not self.holds(context):
            raise GrammarError(f"expected {self.expected}", offset)

    def _build(self, obj: None, stream: Any, context: Any, path: str) -> Any:
        """Building checks nothing, so that broken messages can be made too."""


def groups_are_paired(records: Iterable[Any]) -> bool:
    """Whether each end tag closes the innermost open group, and none stays open."""
    open_groups = []
    for record in records:
        if record.tag.wire_type == "SGROUP":
            open_groups.append(record.tag.number)
        elif record.tag.wire_type == "EGROUP":
            innermost = open_groups.pop() if open_groups else None
            if innermost != record.tag.number:
                return False
    return not open_groups


class Embedded(_Adapter):
    """A pywire message as a member of a `Struct`.

    A message does not mark its own end, so `Embedded` reads all the remaining bytes of the stream.
    Wrap it in `Prefixed` or `FixedSized` to limit the bytes that it reads.
    """

    def __init__(self, cls: type[Message]) -> None:
        super().__init__(c.GreedyBytes)
        self.schema = schema_of(cls)

    def _decode(self, obj: bytes, context: Any, path: str) -> Message:
        try:
            return decode(self.schema.cls, obj)
        except DecodeError as error:
            raise GrammarError(error.reason, error.offset, error.path) from None

    def _encode(self, obj: object, context: Any, path: str) -> bytes:
        if not isinstance(obj, self.schema.cls):
            raise EncodeError(f"expected {self.schema.name}, found {shown(obj)}")
        return encode(obj)
