"""Cut bytes into parts, usually one for each field, even if the bytes are damaged.

A decoder stops at the first fault. Here a fault is noted on the part where it lies and reading goes
on if it can, so every byte belongs to a part.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from pywire.binary.schemaless import PayloadKind
from pywire.errors import DecodeError, subscript
from pywire.lab.type_guesser import TypeGuesser
from pywire.model.fields import Field
from pywire.model.scalars import Scalar
from pywire.wire import WireType, read_field, read_length, read_tag, read_varint
from pywire.wire.fields import read_group_end
from pywire.wire.limits import TOO_DEEP


@dataclass(slots=True)
class Part:
    """A field, the tag that ends a group, or the remaining bytes if they cannot be read."""

    # These four are offsets in the data. The tag is at `start`, any length is at `after_tag`, and
    # the value runs from `payload_start` to `stop`.
    start: int
    after_tag: int
    payload_start: int
    stop: int
    number: int = 0
    wire_type: WireType | None = None
    """`None` if there is no readable tag."""
    value: int = 0
    """A varint or a fixed-width value as an unsigned integer or, for LEN, the declared length."""
    is_well_formed: bool = False
    """Whether the part is a complete, well-formed field, or the end tag that matches its group."""
    fault: DecodeError | None = None
    children: list[Part] | None = None
    """The members of a group with its end tag, or the fields of a payload read as a message."""

    # `Dissection` fills in the rest.
    depth: int = 0
    """The number of parts that enclose this part."""
    field: Field | None = None
    key: Any = None
    """The part's index in a repeated field, or its key in a map.

    With no schema, this is the index among the message's parts that have the same field number.
    That index is set only for the HTML page.
    """
    is_in_entry: bool = False
    """Whether the part is the key or the value of a map entry."""
    note: str = ""
    """A remark such as "kept as unknown", if a decoder would not simply store the value."""
    overwritten_at: int | None = None
    """The offset of a later part that replaces this part's value."""
    merged_parts: list[Part] | None = None
    """If a singular message field occurs several times, all of its parts. A decoder merges them."""
    guesser: TypeGuesser | None = None
    """Guesses the types of the fields of the message that holds this part."""
    is_open: bool = False
    """Whether `Dissection.open` has examined the value."""
    kind: PayloadKind = "bytes"
    kind_is_from_samples: bool = False
    """With no schema, whether `kind` was guessed from many values of the field, not just this one.
    """
    guessed_scalar: Scalar[Any] | None = None
    """With no schema, the type of number that the field's other values suggest."""

    @property
    def name(self) -> str:
        """The name of the part's field or, with no known field, the field number."""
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
        return self.payload_start > self.after_tag


def read_parts(
    data: bytes, position: int, end: int, levels_left: int, group: int = 0
) -> list[Part]:
    """Return the parts in `data[position:end]`, without looking inside LEN payloads.

    If `group` is a field number, read the members of that group and stop after its end tag. Groups
    may nest `levels_left` more levels.
    """
    parts: list[Part] = []
    while position < end:
        part = _read_part(data, position, end, levels_left, group)
        parts.append(part)
        position = part.stop
        if group and part.wire_type is WireType.EGROUP:
            return parts
    if group and (not parts or parts[-1].is_well_formed):
        # The group has no end tag. Add a part of no bytes whose fault says so.
        parts.append(_read_part(data, end, end, levels_left, group))
    return parts


def _read_part(data: bytes, start: int, end: int, levels_left: int, group: int) -> Part:
    part = Part(start, start, start, end)
    try:
        if start == end:
            read_group_end(data, start, end, group)  # Raises, since the end tag is missing.
        part.number, part.wire_type, position = read_tag(data, start, end)
        part.after_tag = part.payload_start = position
        if part.wire_type is WireType.LEN:
            part.value, part.payload_start = read_varint(data, position, end, 5, "length")
            if part.payload_start + part.value > end:
                read_length(data, position, end)  # Raises, since the payload is cut short.
            part.stop = part.payload_start + part.value
        elif part.wire_type is WireType.SGROUP:
            if levels_left < 1:
                raise DecodeError(TOO_DEEP, start)
            part.children = read_parts(data, position, end, levels_left - 1, part.number)
            part.stop = part.children[-1].stop
            part.is_well_formed = all(member.is_well_formed for member in part.children)
            return part
        else:
            if part.wire_type is WireType.EGROUP:
                part.stop = position
            ends_the_group = group and read_group_end(data, start, end, group)
            if not ends_the_group:
                (_, _, part.value), part.stop = read_field(data, start, end)
        part.is_well_formed = True
    except DecodeError as error:
        part.fault = error.with_traceback(None)
    return part
