"""The wire format as a `construct` grammar. It shares no code with the codec.

The grammar loses nothing: parsing bytes and building the result gives the same bytes. Here a record
is one tag with its value, as in protobuf's encoding guide. A group is not nested: its start record,
its members and its end record all stand in one flat list.
"""

from __future__ import annotations

from typing import Any

import construct as c
from construct import this

from pywire.lab.constructs import Padded, Require, Varint, groups_are_paired

WIRE_TYPES = ("VARINT", "I64", "LEN", "SGROUP", "EGROUP", "I32", None, None)


def split_tag(tag: Any, context: Any) -> Any:
    return c.Container(number=tag >> 3, wire_type=WIRE_TYPES[tag & 7], padding=tag.padding)


def join_tag(tag: Any, context: Any) -> Any:
    return Padded(tag["number"] << 3 | WIRE_TYPES.index(tag["wire_type"]), tag.get("padding", 0))


def measure(payload: Any) -> Padded:
    return Padded(len(payload.data), getattr(payload.get("length"), "padding", 0))


Payload: c.Construct[Any, Any] = c.Struct(
    "length" / c.Rebuild(Varint(longest=5), measure),
    "data" / c.Bytes(this.length),
)

VALUES: dict[str, c.Construct[Any, Any]] = {
    "VARINT": Varint(longest=10),
    "I64": c.Int64ul,
    "LEN": Payload,
    "SGROUP": c.Pass,
    "EGROUP": c.Pass,
    "I32": c.Int32ul,
}

Record: c.Construct[Any, Any] = c.Struct(
    "tag" / c.ExprAdapter(Varint(longest=5), split_tag, join_tag),
    c.Check(lambda record: 1 <= record.tag["number"] < 2**29),
    "value" / c.Switch(this.tag.wire_type, VALUES, default=c.Check(False)),
)

WireMessage: c.Construct[Any, Any] = c.FocusedSeq(
    "records",
    "records" / c.GreedyRange(Record),
    Require(lambda message: not message._io.read(1), "a well-formed record"),
    Require(lambda message: groups_are_paired(message.records), "start and end tags in pairs"),
)
