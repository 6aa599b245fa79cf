"""Bytes to messages, as Google's upb reads them.

`_read_field` states the rules, and can read anything. `_read_fields` is the loop in front of it: it
takes the common cases itself, and hands over whatever is unusual or faulty.
"""

from __future__ import annotations

from mmap import mmap
from typing import Any, TypeAlias, TypeVar

from pywire.binary.packed import unpack
from pywire.binary.tables import (
    BLOB,
    BLOBS,
    MESSAGE,
    MESSAGE_MAP,
    MESSAGES,
    PLAIN,
    TEXT,
    TEXTS,
    TWO_BYTE_TAG,
    VARINT,
    Layout,
    Table,
    layout_of,
)
from pywire.errors import DecodeError, shown
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import UNKNOWN, schema_of
from pywire.wire import (
    MAX_DEPTH,
    MAX_SIZE,
    Buffer,
    WireType,
    encode_field,
    iter_fields,
    read_field,
    read_length,
    read_tag,
    read_varint,
)
from pywire.wire.fields import read_group_end
from pywire.wire.limits import TOO_DEEP, too_large

M = TypeVar("M", bound=Message)

Values: TypeAlias = dict[str, Any]
"""The `__dict__` of the message being read."""

Unfrozen: TypeAlias = list[Values]
"""The messages whose unknown fields are still a growing `bytearray`."""

_new = object.__new__


def decode(
    cls: type[M], data: Buffer, *, max_depth: int = MAX_DEPTH, max_size: int = MAX_SIZE
) -> M:
    """Read a message from any bytes-like object. A missing required field is not an error."""
    table = layout_of(schema_of(cls)).table
    source = data if type(data) is bytes else _sliced_as_bytes(data, max_size)
    if len(source) > max_size:
        raise DecodeError(too_large(len(source), max_size))
    message = _new(cls)
    unfrozen: Unfrozen = []
    try:
        _read_fields(table, message.__dict__, source, 0, len(source), max_depth, unfrozen)
    except RecursionError:
        raise DecodeError("nested deeper than Python's recursion limit allows") from None
    for values in unfrozen:
        values[UNKNOWN] = bytes(values.pop(UNKNOWN))  # Last, as `model.message` requires.
    return message


def _sliced_as_bytes(data: Any, max_size: int) -> Any:
    """`data` as an object whose slices are `bytes`. An `mmap` is one already, and is not copied."""
    try:
        with memoryview(data) as view:
            if view.nbytes > max_size:
                size = view.nbytes
            else:
                return data if isinstance(data, mmap) else view.tobytes()
    except (TypeError, ValueError):
        raise DecodeError(f"expected bytes to decode, found {shown(data)}") from None
    raise DecodeError(too_large(size, max_size))


def _read_fields(
    table: Table,
    values: Values,
    data: bytes,
    position: int,
    end: int,
    depth: int,
    unfrozen: Unfrozen,
) -> None:
    """Merge the fields in `data[position:end]` into `values`, with `depth` levels left below."""
    # This loop is long and flat because a call costs about as much as reading a field.
    while position < end:
        opening = position
        try:
            try:
                kind, name, detail, rivals = table[data[position]]
                if kind == TWO_BYTE_TAG:
                    position += 1
                    kind, name, detail, rivals = detail[data[position]]
                if values and rivals:
                    for rival in rivals:
                        values.pop(rival, None)
                first = data[position + 1]
            except IndexError:
                kind = PLAIN
            if kind < VARINT:
                start = position + 2
                if first < 128:
                    position = start + first
                elif start < end and data[start] < 128:
                    position = start + (data[start] << 7) + first - 127
                    start += 1
                else:
                    start, position = read_length(data, position + 1, end)
                if position > end:
                    pass
                elif kind < TEXT:
                    cls, child_table = detail
                    if kind == MESSAGES and depth > 0:
                        child = _new(cls)
                        if first:
                            _read_fields(
                                child_table,
                                child.__dict__,
                                data,
                                start,
                                position,
                                depth - 1,
                                unfrozen,
                            )
                        if name in values:
                            values[name].append(child)
                        else:
                            values[name] = [child]
                        continue
                    if kind == MESSAGE and depth > 0:
                        if name in values:
                            child = values[name]
                        else:
                            child = values[name] = _new(cls)
                        if first:
                            _read_fields(
                                child_table,
                                child.__dict__,
                                data,
                                start,
                                position,
                                depth - 1,
                                unfrozen,
                            )
                        continue
                    # The usual map entry: 0A length key 12 length value, and nothing else.
                    if kind == MESSAGE_MAP and depth > 1 and first > 3 and data[start] == 0x0A:
                        size = data[start + 1]
                        start += 2
                        middle = start + size
                        inner = middle + 2
                        if size < 128 and inner <= position and data[middle] == 0x12:
                            size = data[middle + 1]
                            if size > 127:
                                inner, stop = read_length(data, middle + 1, position)
                                size = stop - inner
                            if inner + size == position:
                                key = data[start:middle].decode()
                                child = _new(cls)
                                _read_fields(
                                    child_table,
                                    child.__dict__,
                                    data,
                                    inner,
                                    position,
                                    depth - 2,
                                    unfrozen,
                                )
                                if name in values:
                                    values[name][key] = child
                                else:
                                    values[name] = {key: child}
                                continue
                elif kind == TEXT:
                    values[name] = data[start:position].decode()
                    continue
                elif kind == TEXTS:
                    if name in values:
                        values[name].append(data[start:position].decode())
                    else:
                        values[name] = [data[start:position].decode()]
                    continue
                elif kind == BLOB:
                    values[name] = data[start:position]
                    continue
                elif kind == BLOBS:
                    values.setdefault(name, []).append(data[start:position])
                    continue
                else:
                    if name in values:
                        values[name] += unpack(detail, data, start, position)
                    else:
                        values[name] = unpack(detail, data, start, position)
                    continue
            elif kind < PLAIN:
                one_byte_values, from_raw = detail
                value = one_byte_values[first]
                position += 2
                if value is None and from_raw:
                    raw, position = read_varint(data, position - 1, end)
                    value = from_raw(raw)
                if position <= end and value is not None:
                    if kind == VARINT:
                        values[name] = value
                    else:
                        values.setdefault(name, []).append(value)
                    continue
        except UnicodeDecodeError:
            pass
        except DecodeError as error:
            error.within(_step(table[0][2], values, data, opening, end))
            raise
        position = _read_field(table[0][2], values, data, opening, end, depth, unfrozen)


def _read_field(
    layout: Layout,
    values: Values,
    data: bytes,
    position: int,
    end: int,
    depth: int,
    unfrozen: Unfrozen,
) -> int:
    """Read one field into `values`, and return the position after it."""
    try:
        number, wire_type, after_tag = read_tag(data, position, end)
        field = layout.fields.get(number)
        unknown: bytes | None = None
        if field and field.packable and wire_type is WireType.LEN:
            start, stop = read_length(data, after_tag, end)
            unknown = _store_packed(field, values, data, start, stop)
        elif field and wire_type is field.wire_type and field.number in layout.children:
            if depth < 1:
                raise DecodeError(TOO_DEEP, position)
            stop, stored = _read_nested(
                layout, field, values, data, after_tag, end, depth - 1, unfrozen
            )
            unknown = b"" if stored else None
        else:
            raw, stop = read_field(data, position, end, depth)
            if field and wire_type is field.wire_type:
                if _store_scalar(layout, field, values, raw.value, stop):
                    return stop
            elif layout.schema and layout.schema.message_set and raw[:2] == (1, WireType.SGROUP):
                if _read_item(layout, values, data, after_tag, stop, depth - 1, unfrozen):
                    return stop
    except DecodeError as error:
        error.within(_step(layout, values, data, position, end))
        raise
    if unknown != b"":
        if UNKNOWN not in values:
            values[UNKNOWN] = bytearray()
            unfrozen.append(values)
        values[UNKNOWN] += unknown or data[position:stop]
    return stop


def _store(layout: Layout, field: Field, values: Values, value: object) -> None:
    """A list grows. Otherwise the last value wins, and so does the last member of a oneof."""
    if field.repeated:
        values.setdefault(field.attribute, []).append(value)
        return
    if field.oneof and layout.schema:
        for rival in layout.schema.rivals(field):
            values.pop(rival, None)
    values[field.attribute] = value


def _store_scalar(layout: Layout, field: Field, values: Values, raw: Any, stop: int) -> bool:
    """Store a scalar, unless it is a number that its closed enum does not name."""
    assert field.scalar
    try:
        value = field.scalar.from_raw(raw)
    except UnicodeDecodeError as error:
        reason = f"expected UTF-8, found the byte 0x{raw[error.start]:02x} ({error.reason})"
        raise DecodeError(reason, stop - len(raw) + error.start) from None
    if isinstance(field.scalar, EnumSchema) and not field.scalar.admits(value):
        return False
    _store(layout, field, values, value)
    return True


def _store_packed(field: Field, values: Values, data: bytes, start: int, stop: int) -> bytes:
    """Store a packed run. Return, as unpacked fields, the numbers that a closed enum refuses."""
    scalar = field.scalar
    assert scalar
    items = unpack(scalar, data, start, stop)
    refused = []
    if isinstance(scalar, EnumSchema):
        refused = [item for item in items if not scalar.admits(item)]
        items = [item for item in items if scalar.admits(item)]
    values.setdefault(field.attribute, []).extend(items)
    return b"".join(encode_field(field.number, WireType.VARINT, int(item)) for item in refused)


def _read_nested(
    layout: Layout,
    field: Field,
    values: Values,
    data: bytes,
    position: int,
    end: int,
    depth: int,
    unfrozen: Unfrozen,
) -> tuple[int, bool]:
    """Read a sub-message, group or map entry. Return its end, and whether it was stored."""
    inner = layout.children[field.number]
    if field.entry:
        entry: Values = {}
        position, stop = read_length(data, position, end)
        _read_fields(inner.table, entry, data, position, stop, depth, unfrozen)
        if UNKNOWN in entry:  # A dict has no place for the extra, so the entry stays whole.
            return stop, False
        key, value = (entry.get(part.attribute, part.default) for part in field.entry)
        if value is None:
            value = _new(field.type)
        values.setdefault(field.attribute, {})[key] = value
        return stop, True
    # A singular message that comes twice is merged.
    child = None if field.repeated else values.get(field.attribute)
    if child is None:
        child = _new(field.type)
    if field.group:
        while not read_group_end(data, position, end, field.number):
            position = _read_field(inner, child.__dict__, data, position, end, depth, unfrozen)
        stop = read_tag(data, position, end)[2]
    else:
        position, stop = read_length(data, position, end)
        _read_fields(inner.table, child.__dict__, data, position, stop, depth, unfrozen)
    _store(layout, field, values, child)
    return stop, True


def _read_item(
    layout: Layout,
    values: Values,
    data: bytes,
    position: int,
    end: int,
    depth: int,
    unfrozen: Unfrozen,
) -> bool:
    """Read a well-formed MessageSet item, if it is of a known extension.

    `repeated group Item = 1 { uint32 type_id = 2; bytes message = 3; }`. The first of each counts.
    """
    parts: dict[tuple[int, int], tuple[Any, int]] = {}
    while not read_group_end(data, position, end, 1):
        raw, after = read_field(data, position, end, depth)
        parts.setdefault(raw[:2], (raw.value, read_tag(data, position, end)[2]))
        position = after
    type_id, payload = parts.get((2, WireType.VARINT)), parts.get((3, WireType.LEN))
    field = layout.fields.get(type_id[0]) if type_id else None
    if not field or not payload:
        return False
    values.pop(field.attribute, None)  # Unlike a field, an item that comes twice is replaced.
    try:
        _read_nested(layout, field, values, data, payload[1], end, depth, unfrozen)
    except DecodeError as error:
        error.within(field.name)
        raise
    return True


def _step(layout: Layout, values: Values, data: bytes, position: int, end: int) -> str:
    """The step of an error's path for the field at `position`, as far as it can be made out."""
    step = ""
    try:
        number, wire_type, after_tag = read_tag(data, position, end)
        field = layout.fields.get(number)
        if layout.schema is None or (layout.schema.message_set and not field):
            return ""
        step = field.name if field else str(number)
        if field and field.repeated and wire_type is field.wire_type:
            return field.step(len(values.get(field.attribute, ())))
        if field and field.entry and wire_type is WireType.LEN:
            key = field.entry[0]
            for raw in iter_fields(data[slice(*read_length(data, after_tag, end))]):
                if key.scalar and raw[:2] == (key.number, key.wire_type):
                    return field.step(key.scalar.from_raw(raw.value))
    except (DecodeError, UnicodeDecodeError):
        pass
    return step
