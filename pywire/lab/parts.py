"""Cut bytes into parts, usually one for each field, even if the bytes are damaged.

A decoder stops at the first fault. Here a fault is noted on the part where it lies and reading goes
on if it can, so every byte belongs to a part.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from pywire.binary.schemaless import PayloadKind
from pywire.errors import DecodeError, subscript
from pywire.lab.learning import Samples
from pywire.model.fields import Field
from pywire.model.scalars import Scalar
from pywire.wire import WireType, read_field, read_length, read_tag, read_varint
from pywire.wire.fields import read_group_end
from pywire.wire.limits import TOO_DEEP


@dataclass(slots=True)
class Part:
    """A field, the tag that ends a group, or the remaining bytes if they cannot be read."""

    start: int
    after_tag: int
    payload: int
    """Where the bytes after the tag and any length start."""
    stop: int
    number: int = 0
    wire_type: WireType | None = None
    """`None` if there is no readable tag."""
    value: int = 0
    """The field's number value as an unsigned integer or, for wire type LEN, the declared length.
    """
    whole: bool = False
    """Whether the part is a complete, well-formed field, or the end tag that matches its group."""
    fault: DecodeError | None = None
    inside: list[Part] | None = None
    """The members of a group with its end tag, or the fields of a payload read as a message."""

    # `Dissection` fills in the rest.
    depth: int = 0
    field: Field | None = None
    key: Any = None
    """The part's index in a repeated field, or its key in a map.

    With no schema, this is the index among the message's parts that have the same field number.
    """
    is_in_entry: bool = False
    """Whether it is the key or the value of a map entry."""
    note: str = ""
    """A remark such as "kept as unknown", if a decoder would not simply store the value."""
    overwritten_at: int | None = None
    copies: list[Part] | None = None
    """If a sub-message comes several times, all the parts that a reader merges into it."""
    samples: Samples | None = None
    """Messages of the same type as the message that holds this part, for guessing field types."""
    is_open: bool = False
    kind: PayloadKind = "bytes"
    kind_is_from_samples: bool = False
    """With no schema, whether the field's other values have settled the `kind`."""
    guessed_scalar: Scalar[Any] | None = None
    """With no schema, the type of number that the field's other values suggest."""

    @property
    def name(self) -> str:
        """The name of its field, or else the number."""
        if self.field:
            return self.field.name
        return "(unreadable)" if self.wire_type is None else str(self.number)

    @property
    def step(self) -> str:
        """The piece of a path that names this part, such as `node[3]` in `node[3].op`."""
        return self.name if self.key is None else self.name + subscript(self.key)

    @property
    def has_length(self) -> bool:
        """Whether a length follows the tag, even one that is more than the bytes that remain."""
        return self.payload > self.after_tag


def read_parts(data: bytes, position: int, end: int, depth: int, group: int = 0) -> list[Part]:
    """Return the parts in `data[position:end]`, without looking inside LEN payloads.

    If `group` is a field number, read the members of that group and stop after its end tag. Groups
    may nest `depth` more levels.
    """
    parts: list[Part] = []
    while position < end:
        part = _read_part(data, position, end, depth, group)
        parts.append(part)
        position = part.stop
        if group and part.wire_type is WireType.EGROUP:
            return parts
    if group and (not parts or parts[-1].whole):
        # The group has no end tag. Add a part of no bytes whose fault says so.
        parts.append(_read_part(data, end, end, depth, group))
    return parts


def _read_part(data: bytes, start: int, end: int, depth: int, group: int) -> Part:
    part = Part(start, start, start, end)
    try:
        if start == end:
            read_group_end(data, start, end, group)
        part.number, part.wire_type, position = read_tag(data, start, end)
        part.after_tag = part.payload = position
        if part.wire_type is WireType.LEN:
            part.value, part.payload = read_varint(data, position, end, 5, "length")
            if part.payload + part.value > end:
                read_length(data, position, end)
            part.stop = part.payload + part.value
        elif part.wire_type is WireType.SGROUP:
            if depth < 1:
                raise DecodeError(TOO_DEEP, start)
            part.inside = read_parts(data, position, end, depth - 1, part.number)
            part.stop = part.inside[-1].stop
            part.whole = all(member.whole for member in part.inside)
            return part
        else:
            if part.wire_type is WireType.EGROUP:
                part.stop = position
            if not (group and read_group_end(data, start, end, group)):
                (_, _, part.value), part.stop = read_field(data, start, end)
        part.whole = True
    except DecodeError as error:
        part.fault = error.with_traceback(None)
    return part
