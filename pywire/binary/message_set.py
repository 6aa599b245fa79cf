"""MessageSet, an old and rare encoding for a message whose fields are all extensions.

An extension is a field that is declared outside its message. A MessageSet does not write an
extension as an ordinary field. It wraps each extension in a group, called an item:

    repeated group Item = 1 { uint32 type_id = 2; bytes message = 3; }

`type_id` is the field number of the extension, and `message` is its encoded value.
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
_TYPE_ID_NUMBER = 2
PAYLOAD_NUMBER = 3


def item_reader(readers: dict[Field, Read], tag_size: int) -> Read:
    """Return the function that reads an item. `readers` has the function for each extension."""
    extensions = {field.number: field for field in readers}

    def read_item(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """Read one item into its extension, or keep the item as an unknown field.

        If an item repeats `type_id` or `message`, the first is used. If two items have the same
        `type_id`, the second replaces the first.
        """
        item = read_span(data, position - tag_size, end, depth)
        spans = list(iter_spans(data, item.value_start, item.value_end, depth))
        first_by_tag = {(span.number, span.wire_type): span for span in reversed(spans)}
        type_id = first_by_tag.get((_TYPE_ID_NUMBER, WireType.VARINT))
        payload = first_by_tag.get((PAYLOAD_NUMBER, WireType.LEN))
        field = None
        if type_id is not None:
            number, _ = read_varint(data, type_id.value_start, end)
            field = extensions.get(number)
        if field is None or payload is None:
            keep_unknown(message, data[item.start : item.end])
            return item.end
        clear(message, field)
        try:
            _, _, after_tag = read_tag(data, payload.start, end)
            readers[field](message, data, after_tag, end, depth)
        except DecodeError as error:
            error.within(field.name)
            raise
        return item.end

    return read_item


def item_prefix_and_suffix(field: Field) -> tuple[bytes, bytes]:
    """Return the bytes that come before and after the field `message` in an extension's item."""
    type_id = encode_field(_TYPE_ID_NUMBER, WireType.VARINT, field.number)
    return encode_tag(1, WireType.SGROUP) + type_id, encode_tag(1, WireType.EGROUP)
