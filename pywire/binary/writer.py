"""Messages to bytes.

All goes into one buffer. A sub-message gets one byte for its length, which is filled in, and
widened if need be, once its content is written. `_write_field` states the rules, and can write
anything. `_write_fields` is the loop in front of it: it takes the common cases itself, and hands
over whatever is unusual or faulty.
"""

from __future__ import annotations

from functools import cache
from typing import Any, TypeAlias

from pywire.binary.packed import pack
from pywire.errors import EncodeError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.plans import (
    Planner,
    Plans,
    checked_unknown_fields,
    explain_depth,
    require_message,
    verify,
)
from pywire.model.scalars import BOOL, BYTES, Integer, String
from pywire.model.schema import UNKNOWN, Schema
from pywire.wire import MAX_DEPTH, MAX_SIZE, WireType, encode_field, encode_tag, encode_varint
from pywire.wire.limits import TOO_DEEP, too_large

# The kinds of field that the loop handles itself.
_MESSAGE, _MESSAGES, _MESSAGE_MAP, _VARINT, _TEXT, _TEXTS, _BLOB, _PLAIN, _ITEM, _UNKNOWN = range(
    10
)

_Step: TypeAlias = tuple[int, str, Any, Any, Any]
"""The kind, the attribute, the bytes that open the field, a detail, and the `Field`."""

_LARGE = 65536
_LONG = 128  # The first length that takes two bytes.


def encode(
    message: Message,
    *,
    deterministic: bool = False,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
) -> bytes:
    """Write a message. One that was decoded keeps its order of fields and map entries.

    `deterministic` writes fields by number and sorts maps. `partial` allows unset required fields.
    """
    require_message(message)
    job = _Job(deterministic, partial)
    out = bytearray()
    try:
        _write_fields(message, job.planner.plans(type(message)), out, max_depth, job)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    return job.finish(out)


class _Job:
    """The options of one call, and the large payloads that are kept out of its buffer.

    Such a payload is copied once, at the end, and is not moved each time that a length widens.
    """

    __slots__ = ("deterministic", "held", "partial", "planner")

    def __init__(self, deterministic: bool, partial: bool) -> None:
        self.deterministic = deterministic
        self.partial = partial
        self.planner = _BY_NUMBER if deterministic else _AS_READ
        self.held: list[tuple[int, memoryview]] = []

    def write_payload(self, out: bytearray, number: int, payload: bytes) -> None:
        out += encode_tag(number, WireType.LEN) + encode_varint(len(payload))
        if len(payload) < _LARGE:
            out += payload
        else:
            # Enough of it goes in now that every enclosing length will be set by `close`.
            out += payload[:_LONG]
            self.held.append((len(out), memoryview(payload)[_LONG:]))

    def close(self, out: bytearray, start: int) -> None:
        """Put the length of all that follows `start` in place of the byte before it."""
        size = len(out) - start
        held = self.held
        first = len(held)
        while first and held[first - 1][0] > start:
            first -= 1
            size += len(held[first][1])
        length = encode_varint(size)
        out[start - 1 : start] = length
        if first < len(held):
            held[first:] = [(at + len(length) - 1, payload) for at, payload in held[first:]]

    def finish(self, out: bytearray) -> bytes:
        if not self.held and len(out) <= MAX_SIZE:
            return bytes(out)
        view = memoryview(out)
        pieces = []
        done = 0
        for position, payload in self.held:
            pieces += [view[done:position], payload]
            done = position
        pieces.append(view[done:])
        if (size := sum(map(len, pieces))) > MAX_SIZE:
            raise EncodeError(too_large(size, MAX_SIZE))
        return b"".join(pieces)


def _write_fields(message: Any, plans: Plans[_Step], out: bytearray, depth: int, job: _Job) -> None:
    """Append the fields of a message, with `depth` levels left below it."""
    # This loop is long and flat because a call costs about as much as writing a field.
    values = message.__dict__
    try:
        steps, in_doubt = plans[tuple(values)]
    except KeyError:
        steps, in_doubt = job.planner.plan(message)
    if in_doubt:
        verify(message, job.partial)
    for kind, name, opening, detail, field in steps:
        value = values[name]
        if kind < _VARINT:
            cls, child_plans = detail
            key = None
            try:
                if kind == _MESSAGE:
                    if type(value) is cls and depth > 0:
                        out += opening
                        start = len(out)
                        _write_fields(value, child_plans, out, depth - 1, job)
                        if (size := len(out) - start) < 128:
                            out[start - 1] = size
                        else:
                            job.close(out, start)
                        continue
                elif kind == _MESSAGES:
                    if type(value) is list and depth > 0:
                        key = 0
                        for item in value:
                            out += opening
                            start = len(out)
                            if type(item) is cls:
                                _write_fields(item, child_plans, out, depth - 1, job)
                            else:
                                _write_child(field.check(item), out, depth, job)
                            if (size := len(out) - start) < 128:
                                out[start - 1] = size
                            else:
                                job.close(out, start)
                            key += 1
                        continue
                elif type(value) is dict and depth > 1:
                    for key, item in value.items():
                        if (
                            type(item) is not cls
                            or type(key) is not str
                            or not key.isascii()
                            or len(key) > 127
                        ):
                            _write_entry(
                                field, field.entry[0].check(key), field.check(item), out, depth, job
                            )
                            continue
                        key_size = len(key)
                        out += opening[key_size]
                        out += key.encode()
                        out += b"\x12\0"
                        start = len(out)
                        _write_fields(item, child_plans, out, depth - 2, job)
                        size = len(out) - start
                        if size + key_size < 124:
                            out[start - 1] = size
                            out[start - key_size - 5] = size + key_size + 4
                        else:
                            job.close(out, start)
                            job.close(out, start - key_size - 4)
                    continue
            except EncodeError as error:
                error.within(field.step(key))
                raise
        elif kind == _VARINT:
            if type(value) is detail and value in opening:
                out += opening[value]
                continue
        elif kind == _TEXT:
            if type(value) is str and value.isascii() and 0 < (size := len(value)) < 128:
                out += opening[size]
                out += value.encode()
                continue
        elif kind == _TEXTS:
            if type(value) is list:
                start = len(out)
                for item in value:
                    if type(item) is not str or not item.isascii() or (size := len(item)) > 127:
                        del out[start:]
                        break
                    out += opening[size]
                    out += item.encode()
                else:
                    continue
        elif kind == _BLOB:
            if type(value) is bytes and 0 < (size := len(value)) < 128:
                out += opening[size]
                out += value
                continue
        elif kind == _UNKNOWN:
            if value != b"":
                checked_unknown_fields(value, depth)
                out += value
            continue
        _write_field(field, value, out, depth, job, kind == _ITEM)


def _write_field(
    field: Field, value: Any, out: bytearray, depth: int, job: _Job, is_item: bool
) -> None:
    """Append all that one field holds."""
    if field.packed and isinstance(value, (list, tuple)):
        if value:
            job.write_payload(out, field.number, pack(field, value))
        return
    for key, element in field.elements(value, sort=job.deterministic):
        try:
            if field.entry:
                _write_entry(field, key, element, out, depth, job)
            elif is_item:
                _write_item(field, element, out, depth, job)
            else:
                _write_element(field, element, out, depth, job)
        except EncodeError as error:
            error.within(field.step(key))
            raise


def _write_element(field: Field, value: Any, out: bytearray, depth: int, job: _Job) -> None:
    """Append a tag and one checked value."""
    if field.group:
        out += encode_tag(field.number, WireType.SGROUP)
        _write_child(value, out, depth, job)
        out += encode_tag(field.number, WireType.EGROUP)
    elif field.scalar is None:
        start = _open(field.number, out)
        _write_child(value, out, depth, job)
        job.close(out, start)
    elif field.wire_type is WireType.LEN:
        job.write_payload(out, field.number, field.scalar.to_raw(value))
    else:
        out += encode_field(field.number, field.wire_type, field.scalar.to_raw(value))


def _write_entry(field: Field, key: Any, value: Any, out: bytearray, depth: int, job: _Job) -> None:
    """A map entry is a message with the fields 1 and 2. Both are written, even if they are zero."""
    assert field.entry
    if depth < 1:
        raise EncodeError(TOO_DEEP)
    start = _open(field.number, out)
    _write_element(field.entry[0], key, out, depth - 1, job)
    _write_element(field.entry[1], value, out, depth - 1, job)
    job.close(out, start)


def _write_item(field: Field, value: Message, out: bytearray, depth: int, job: _Job) -> None:
    """A MessageSet has `repeated group Item = 1 { uint32 type_id = 2; bytes message = 3; }`."""
    out += encode_tag(1, WireType.SGROUP) + encode_field(2, WireType.VARINT, field.number)
    start = _open(3, out)
    _write_child(value, out, depth, job)
    job.close(out, start)
    out += encode_tag(1, WireType.EGROUP)


def _write_child(child: Message, out: bytearray, depth: int, job: _Job) -> None:
    if depth < 1:
        raise EncodeError(TOO_DEEP)
    _write_fields(child, job.planner.plans(type(child)), out, depth - 1, job)


def _open(number: int, out: bytearray) -> int:
    """Append a tag and room for a length, and return where the payload starts."""
    out += encode_tag(number, WireType.LEN) + b"\0"
    return len(out)


def _step(schema: Schema, field: Field, planner: Planner[_Step]) -> _Step:
    kind, opening, detail = (
        _shortcut(field, planner) if not schema.message_set else (_ITEM, None, None)
    )
    return kind, field.attribute, opening, detail, field


def _shortcut(field: Field, planner: Planner[_Step]) -> tuple[int, Any, Any]:
    """How the loop handles a field: its kind, its opening bytes and its detail."""
    tag = encode_tag(field.number, field.wire_type)
    scalar = field.scalar
    if field.message and not field.group:
        detail = field.message, planner.plans(field.message)
        if not field.entry:
            return _MESSAGES if field.repeated else _MESSAGE, tag + b"\0", detail
        if isinstance(field.entry[0].scalar, String) and planner is _AS_READ:
            return _MESSAGE_MAP, _with_each_length(tag + b"\0\x0a"), detail
    elif field.entry:
        pass
    elif isinstance(scalar, String):
        return _TEXTS if field.repeated else _TEXT, _with_each_length(tag), None
    elif field.repeated:
        pass
    elif scalar is BYTES:
        return _BLOB, _with_each_length(tag), None
    elif scalar and field.wire_type is WireType.VARINT:
        usual = (
            scalar.by_number
            if isinstance(scalar, EnumSchema)
            else range(2)
            if scalar is BOOL
            else range(-1 if isinstance(scalar, Integer) and scalar.low else 0, 128)
        )
        whole = {
            n: tag + encode_varint(scalar.to_raw(n)) if n or field.presence else b"" for n in usual
        }
        return _VARINT, whole, type(scalar.zero)
    return _PLAIN, None, None


@cache
def _with_each_length(prefix: bytes) -> list[bytes]:
    return [prefix + bytes([length]) for length in range(_LONG)]


_UNKNOWN_STEP = (_UNKNOWN, UNKNOWN, None, None, None)
_AS_READ: Planner[_Step] = Planner(
    lambda s, f: _step(s, f, _AS_READ), _UNKNOWN_STEP, keep_order=True
)
_BY_NUMBER: Planner[_Step] = Planner(lambda s, f: _step(s, f, _BY_NUMBER), _UNKNOWN_STEP)
