"""What the parts of some bytes mean: by a schema where there is one, and else by their looks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pywire.binary.packed import unpack
from pywire.errors import DecodeError, shown
from pywire.lab.parts import Part, read_parts
from pywire.model.declarations import optional, repeated
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES, STRING, UINT32
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH, Buffer, WireType
from pywire.wire.limits import TOO_DEEP

_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_LAYOUT = re.compile(rb"[\t\n\r]")


@dataclass(kw_only=True)
class _Item(Message, name="MessageSet.Item"):
    type_id: int | None = optional(2, UINT32)
    message: bytes | None = optional(3, BYTES)


@dataclass(kw_only=True)
class _MessageSet(Message):
    item: list[_Item] = repeated(1, _Item, group=True)


def as_bytes(data: Buffer) -> bytes:
    """Any bytes-like object as `bytes`."""
    try:
        return data if isinstance(data, bytes) else memoryview(data).tobytes()
    except (TypeError, ValueError):
        raise DecodeError(f"expected bytes, found {shown(data)}") from None


def dissect(data: bytes, cls: type[Message] | None) -> Iterator[Part]:
    """All parts in wire order, each with its depth and field, and followed by those inside it.

    Nothing below `MAX_DEPTH` levels is opened, which keeps both time and indentation in bounds.
    """
    levels = [(read_parts(data, 0, len(data), MAX_DEPTH)[::-1], _fields_of(cls))]
    while levels:
        parts, fields = levels[-1]
        if not parts:
            levels.pop()
            continue
        part = parts.pop()
        part.depth = len(levels) - 1
        field = fields.get(part.number)
        if field and (part.wire_type is field.wire_type or (field.packable and part.has_length)):
            part.field = field
        if part.has_length:
            _open(data, part)
        yield part
        if part.inside:
            levels.append((part.inside[::-1], _fields_inside(part, fields)))


def is_text(data: bytes, part: Part) -> bool:
    """Whether a payload is UTF-8 with no control characters but tabs and line ends."""
    if _CONTROL.search(data, part.payload, part.stop):
        return False
    try:
        data[part.payload : part.stop].decode()
    except UnicodeDecodeError:
        return False
    return True


def as_message(data: bytes, part: Part) -> list[Part] | None:
    """The fields of a payload that could be a message or, if it is cut short, the start of one."""
    if part.depth >= MAX_DEPTH or part.payload == part.stop:
        return None
    parts = read_parts(data, part.payload, part.stop, MAX_DEPTH - part.depth - 1)
    complete = parts if part.whole else parts[:-1]
    return parts if parts[0].number and all(inner.whole for inner in complete) else None


def packed_values(data: bytes, part: Part) -> list[Any] | None:
    """The elements of a sound packed field, or `None` for anything else."""
    field = part.field
    if field and field.scalar and field.packable and part.has_length and not part.fault:
        return unpack(field.scalar, data, part.payload, part.stop)
    return None


def _open(data: bytes, part: Part) -> None:
    """Find the fields in a payload, or the fault that its type makes of it."""
    field = part.field
    if field is None:
        # Many words parse as fields by chance, but few messages are all printable.
        if _LAYOUT.search(data, part.payload, part.stop) or not is_text(data, part):
            part.inside = as_message(data, part)
    elif field.entry or field.message:
        if part.depth < MAX_DEPTH:
            part.inside = read_parts(data, part.payload, part.stop, MAX_DEPTH - part.depth - 1)
        else:
            part.fault = DecodeError(TOO_DEEP, part.start)
    elif part.whole:
        try:
            packed_values(data, part)
            if field.scalar is STRING:
                STRING.from_raw(data[part.payload : part.stop])
        except DecodeError as error:
            part.fault = error
        except UnicodeDecodeError as error:
            offset = part.payload + error.start
            part.fault = DecodeError(f"expected UTF-8, found the byte {data[offset]:#04x}", offset)


def _fields_of(cls: type[Message] | None) -> dict[int, Field]:
    if cls is None:
        return {}
    schema = schema_of(cls)
    if schema.message_set:
        # An item names its extension by a type id. Negative keys keep those apart from tags.
        return {-f.number: f for f in schema.fields} | _MessageSet.__schema__.by_number
    return schema.by_number


def _fields_inside(part: Part, outer: dict[int, Field]) -> dict[int, Field]:
    if part.field is None:
        return {}
    if part.field.entry:
        return dict(enumerate(part.field.entry, 1))
    fields = _fields_of(part.field.message)
    if part.field.message is _Item:
        for member in part.inside or ():
            if (member.number, member.wire_type) == (2, WireType.VARINT):
                return fields | {3: outer.get(-member.value, fields[3])}
    return fields
