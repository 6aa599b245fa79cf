"""Each library behind the same few functions. One process holds one library."""

from __future__ import annotations

import dataclasses
import io
import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated, Any

import pywire
from pywire.model.storage import held_fields

PYWIRE, UPB, GOOGLE_PURE = "pywire", "upb", "Google pure"
PURE_PEERS = (GOOGLE_PURE, "protobuf-py-pure", "pure-protobuf")


class Library:
    """The functions for one message type. Only pywire and Google's have those of text and JSON."""

    decode: Callable[[bytes], Any]
    encode: Callable[[Any], bytes]
    to_text: Callable[[Any], str]
    from_text: Callable[[str], Any]
    to_json: Callable[[Any], str]
    from_json: Callable[[str], Any]
    child: Callable[[Any, str], Any]
    """A sub-message if it is set, and else `None`."""

    def build(self, data: bytes) -> Any:
        """The message as a program would have made it. To a peer, that is like any other."""
        return self.decode(data)

    def names_and_ops(self, graph: bytes) -> list[tuple[str, str]]:
        """The name and the op of each node."""
        return [(node.name, node.op) for node in self.decode(graph).node]

    def records(self, data: bytes) -> Iterator[Any]:
        """The messages of a TFRecord file, with pywire's own code for the frames."""
        return map(self.decode, pywire.read_stream(bytes, io.BytesIO(data), "tfrecord"))


class Pywire(Library):
    def __init__(self, cls: Any) -> None:
        self.cls = cls
        decode = pywire.decode
        self.decode, self.encode = lambda data: decode(cls, data), pywire.encode
        self.to_text, self.from_text = pywire.to_text, lambda text: pywire.from_text(cls, text)
        self.to_json, self.from_json = pywire.to_json, lambda text: pywire.from_json(cls, text)
        self.child = getattr

    def build(self, data: bytes) -> Any:
        return _constructed(self.decode(data))

    def names_and_ops(self, graph: bytes) -> list[tuple[str, str]]:
        nodes = pywire.decode(self.cls, graph, only=["node.name", "node.op"]).node
        return [(node.name, node.op) for node in nodes]

    def records(self, data: bytes) -> Iterator[Any]:
        return pywire.read_stream(self.cls, io.BytesIO(data), "tfrecord")


def _constructed(value: Any) -> Any:
    if isinstance(value, pywire.Message):
        given = {field.attribute: each for field, each in held_fields(value)}
        if value.unknown_fields:
            given["unknown_fields"] = value.unknown_fields
        return type(value)(**_constructed(given))
    if isinstance(value, dict):
        return {key: _constructed(item) for key, item in value.items()}
    return list(map(_constructed, value)) if isinstance(value, list) else value


class Google(Library):
    def __init__(self, type_name: str, descriptors: bytes, backend: str) -> None:
        os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = backend
        from google.protobuf import descriptor_pb2, json_format, message_factory, text_format
        from google.protobuf.internal import api_implementation

        assert api_implementation.Type() == backend
        files = descriptor_pb2.FileDescriptorSet.FromString(descriptors).file
        cls = message_factory.GetMessages(files)[type_name]
        self.decode, self.encode = cls.FromString, cls.SerializeToString
        # The options are those that give what pywire prints by default.
        self.to_text = lambda message: text_format.MessageToString(
            message, as_utf8=False, print_unknown_fields=True
        )
        self.from_text = lambda text: text_format.Parse(text, cls())
        self.to_json = lambda message: json_format.MessageToJson(message, indent=None)
        self.from_json = lambda text: json_format.Parse(text, cls())
        self.child = lambda message, name: (
            getattr(message, name) if message.HasField(name) else None
        )


class ProtobufPy(Library):
    def __init__(self, type_name: str, descriptors: bytes) -> None:
        from protobuf import wkt

        registry = wkt.FileDescriptorSet.from_binary(descriptors).to_registry()
        descriptor: Any = registry.message(type_name)
        self.decode, self.encode = descriptor.type.from_binary, descriptor.type.to_binary


class PureProtobuf(Library):
    def __init__(self, ours: Any) -> None:
        cls = _pure_class(pywire.fields(ours), 0)
        self.decode, self.encode = cls.loads, bytes


@cache
def _pure_class(fields: tuple[pywire.Field, ...], depth: int) -> Any:
    """It has no maps and no mutual recursion, so entries are messages and each level is a class."""
    from pure_protobuf import annotations as kinds
    from pure_protobuf.message import BaseMessage

    # It misreads its own fixed64, so a double stands in, which has the same bits on the wire.
    special = dict.fromkeys(("double", "fixed64", "sfixed64"), kinds.double)
    special |= {"fixed32": kinds.fixed32, "sfixed32": kinds.sfixed32}
    special |= dict.fromkeys(("sint32", "sint64"), kinds.ZigZagInt)
    special |= dict.fromkeys(("uint32", "uint64"), kinds.uint)
    members = []
    for field in fields:
        kind: Any
        if field.scalar and not field.entry:
            kind = special.get(
                field.scalar.name, int if isinstance(field.type, type) else type(field.scalar.zero)
            )
        elif depth < 16:
            kind = _pure_class(field.entry or pywire.fields(field.type), depth + 1)
        else:
            continue
        many = field.repeated or field.entry
        packing = {"packed": field.packed} if field.packable else {}
        annotation = Annotated[
            list[kind] if many else kind | None, kinds.Field(field.number, **packing)
        ]
        default = (
            dataclasses.field(default_factory=list) if many else dataclasses.field(default=None)
        )
        members.append((f"field_{field.number}", annotation, default))
    return dataclasses.make_dataclass("Message", members, bases=(BaseMessage,))


@cache
def library(name: str, cls: Any, descriptors: bytes) -> Library:
    """A library by its name, for the type that `cls` is to pywire."""
    if name in (UPB, GOOGLE_PURE):
        return Google(pywire.full_name(cls), descriptors, "upb" if name == UPB else "python")
    if name == "protobuf-py-pure":
        return ProtobufPy(pywire.full_name(cls), descriptors)
    return Pywire(cls) if name == PYWIRE else PureProtobuf(cls)
