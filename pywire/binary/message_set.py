"""MessageSet, an old way of writing extensions. `descriptor.proto` gives it as

    repeated group Item = 1 { uint32 type_id = 2; bytes message = 3; }

where `type_id` is the field number of an extension, and `message` is its value.
"""

from __future__ import annotations

from typing import Any

from pywire.binary.scalar_readers import Read
from pywire.binary.stores import keep_unknown
from pywire.errors import DecodeError
from pywire.model.fields import Field
from pywire.model.storage import clear
from pywire.wire import (
    WireType,
    encode_field,
    encode_tag,
    iter_spans,
    read_span,
    read_tag,
    read_varint,
)

ITEM_TAG = 1 << 3 | WireType.SGROUP
PAYLOAD_NUMBER = 3


def item_reader(readers: dict[Field, Read], tag_size: int) -> Read:
    """The function for an item. `readers` has the function for each extension."""
    extensions = {field.number: field for field in readers}

    def read_item(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """The first `type_id` and the first `message` count. An item that comes twice replaces."""
        item = read_span(data, position - tag_size, end, depth)
        spans = list(iter_spans(data, item.value_start, item.value_end, depth))
        parts = {span[:2]: span for span in reversed(spans)}
        type_id, payload = parts.get((2, WireType.VARINT)), parts.get((3, WireType.LEN))
        field = type_id and extensions.get(read_varint(data, type_id.value_start, end)[0])
        if not field or not payload:
            keep_unknown(message, data[item.start : item.end])
            return item.end
        clear(message, field)
        try:
            readers[field](message, data, read_tag(data, payload.start, end)[2], end, depth)
        except DecodeError as error:
            error.within(field.name)
            raise
        return item.end

    return read_item


def item_ends(field: Field) -> tuple[bytes, bytes]:
    """What stands before and after the field `message` in the item of an extension."""
    type_id = encode_field(2, WireType.VARINT, field.number)
    return encode_tag(1, WireType.SGROUP) + type_id, encode_tag(1, WireType.EGROUP)
