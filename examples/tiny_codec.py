"""A whole protobuf codec, small enough to type in. docs/wire-format.md explains each piece.

It needs only the standard library. A message is a dict, and a schema is a dict of fields by number:
`decode(NODE_DEF, data)` reads a node of a TensorFlow graph, and `encode(NODE_DEF, node)` writes it.
"""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any


def write_varint(value: int) -> bytes:
    varint = []
    while value > 0x7F:
        varint.append((value & 0x7F) | 0x80)
        value >>= 7
    return bytes([*varint, value])


def take(data: bytearray, size: int) -> bytes:
    """Remove `size` bytes from the front of `data`, and return them."""
    if size > len(data):
        raise ValueError("the data is cut short")
    taken = bytes(data[:size])
    del data[:size]
    return taken


def read_varint(data: bytearray) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = take(data, 1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value % 2**64
    raise ValueError("a varint has at most ten bytes")


VARINT, I64, LEN, I32 = 0, 1, 2, 5


def write_raw(wire_type: int, raw: Any) -> bytes:
    if wire_type == VARINT:
        return write_varint(raw)
    if wire_type == LEN:
        return write_varint(len(raw)) + raw
    return raw


def read_raw(wire_type: int, data: bytearray) -> Any:
    if wire_type == VARINT:
        return read_varint(data)
    if wire_type == LEN:
        return take(data, read_varint(data))
    if wire_type in (I32, I64):
        return take(data, 4 if wire_type == I32 else 8)
    raise ValueError(f"cannot read wire type {wire_type}")


def write_field(number: int, wire_type: int, raw: Any) -> bytes:
    return write_varint(number << 3 | wire_type) + write_raw(wire_type, raw)


def read_fields(data: bytes) -> Iterator[tuple[int, int, Any]]:
    rest = bytearray(data)
    while rest:
        tag = read_varint(rest)
        number, wire_type = tag >> 3, tag & 7
        if not 1 <= number < 2**29:
            raise ValueError(f"no field can have the number {number}")
        yield number, wire_type, read_raw(wire_type, rest)


@dataclass
class Type:
    wire_type: int
    to_raw: Callable
    from_raw: Callable


STRING = Type(LEN, str.encode, bytes.decode)
BYTES = Type(LEN, bytes, bytes)
BOOL = Type(VARINT, int, bool)


def to_signed(raw: int, bits: int) -> int:
    raw %= 2**bits
    return raw - 2**bits if raw >= 2 ** (bits - 1) else raw


INT32 = Type(VARINT, lambda value: value % 2**64, lambda raw: to_signed(raw, 32))
INT64 = Type(VARINT, lambda value: value % 2**64, lambda raw: to_signed(raw, 64))

FLOAT = Type(I32, lambda value: struct.pack("<f", value), lambda raw: struct.unpack("<f", raw)[0])
DOUBLE = Type(I64, lambda value: struct.pack("<d", value), lambda raw: struct.unpack("<d", raw)[0])


@dataclass
class Field:
    name: str
    type: Type

    def accepts(self, wire_type: int) -> bool:
        return wire_type == self.type.wire_type

    def write(self, number: int, value: Any) -> bytes:
        return write_field(number, self.type.wire_type, self.type.to_raw(value))

    def read(self, message: dict, wire_type: int, raw: Any) -> None:
        earlier = message.get(self.name)
        if isinstance(earlier, dict):  # A sub-message that comes twice is merged.
            raw = self.type.to_raw(earlier) + raw
        message[self.name] = self.type.from_raw(raw)


def encode(schema: dict[int, Field], message: dict) -> bytes:
    data = b""
    for number, field in schema.items():
        if field.name in message:
            data += field.write(number, message[field.name])
    return data + message.get("unknown", b"")


def decode(schema: dict[int, Field], data: bytes) -> dict:
    message = {}
    for number, wire_type, raw in read_fields(data):
        if number in schema and schema[number].accepts(wire_type):
            schema[number].read(message, wire_type, raw)
        else:
            message["unknown"] = message.get("unknown", b"") + write_field(number, wire_type, raw)
    return message


def message_type(schema: dict[int, Field]) -> Type:
    return Type(LEN, lambda message: encode(schema, message), lambda raw: decode(schema, raw))


def zero(type: Type) -> Any:
    """The value that bytes of zeros stand for: 0, False, an empty string or an empty message."""
    return type.from_raw(read_raw(type.wire_type, bytearray(8)))


class Implicit(Field):
    def write(self, number: int, value: Any) -> bytes:
        if self.type.to_raw(value) == self.type.to_raw(zero(self.type)):
            return b""
        return super().write(number, value)


class Repeated(Field):
    def write(self, number: int, values: list) -> bytes:
        return b"".join(Field.write(self, number, value) for value in values)

    def read(self, message: dict, wire_type: int, raw: Any) -> None:
        message.setdefault(self.name, []).append(self.type.from_raw(raw))


class Packed(Repeated):
    def accepts(self, wire_type: int) -> bool:
        return wire_type in (LEN, self.type.wire_type)

    def write(self, number: int, values: list) -> bytes:
        parts = [write_raw(self.type.wire_type, self.type.to_raw(value)) for value in values]
        return write_field(number, LEN, b"".join(parts)) if values else b""

    def read(self, message: dict, wire_type: int, raw: Any) -> None:
        if wire_type != LEN:  # One number with a tag of its own.
            return super().read(message, wire_type, raw)
        payload = bytearray(raw)
        while payload:
            super().read(message, self.type.wire_type, read_raw(self.type.wire_type, payload))


class Map(Field):
    def __init__(self, name: str, key: Type, value: Type) -> None:
        super().__init__(name, message_type({1: Field("key", key), 2: Field("value", value)}))
        self.key, self.value = key, value

    def write(self, number: int, entries: dict) -> bytes:
        pairs = [{"key": key, "value": value} for key, value in entries.items()]
        return b"".join(Field.write(self, number, pair) for pair in pairs)

    def read(self, message: dict, wire_type: int, raw: Any) -> None:
        pair = {"key": zero(self.key), "value": zero(self.value)} | self.type.from_raw(raw)
        message.setdefault(self.name, {})[pair["key"]] = pair["value"]


@dataclass
class Member(Field):
    oneof: set[str]

    def read(self, message: dict, wire_type: int, raw: Any) -> None:
        for other in self.oneof - {self.name}:
            message.pop(other, None)
        super().read(message, wire_type, raw)


DIM = {1: Implicit("size", INT64), 2: Implicit("name", STRING)}
SHAPE = {2: Repeated("dim", message_type(DIM)), 3: Implicit("unknown_rank", BOOL)}
TENSOR_PROTO = {
    1: Implicit("dtype", INT32),  # On the wire, an enum is an int32.
    2: Field("tensor_shape", message_type(SHAPE)),
    4: Implicit("tensor_content", BYTES),
    5: Packed("float_val", FLOAT),
    6: Packed("double_val", DOUBLE),
    7: Packed("int_val", INT32),
    8: Repeated("string_val", BYTES),
    10: Packed("int64_val", INT64),
}
LIST = {2: Repeated("s", BYTES), 3: Packed("i", INT64), 4: Packed("f", FLOAT)}
VALUE = {"list", "s", "i", "f", "b", "type", "shape", "tensor"}
ATTR_VALUE = {
    1: Member("list", message_type(LIST), VALUE),
    2: Member("s", BYTES, VALUE),
    3: Member("i", INT64, VALUE),
    4: Member("f", FLOAT, VALUE),
    5: Member("b", BOOL, VALUE),
    6: Member("type", INT32, VALUE),
    7: Member("shape", message_type(SHAPE), VALUE),
    8: Member("tensor", message_type(TENSOR_PROTO), VALUE),
}
NODE_DEF = {
    1: Implicit("name", STRING),
    2: Implicit("op", STRING),
    3: Repeated("input", STRING),
    4: Implicit("device", STRING),
    5: Map("attr", STRING, message_type(ATTR_VALUE)),
}
