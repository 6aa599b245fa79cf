"""Bytes to messages, as Google's upb reads them.

`_read_field` states the rules, and can read anything. `_read_fields` is the loop in front of it: it
takes the common cases itself, and hands over whatever is unusual. The loop notices a fault but does
not stop to explain it. Faulty input is read again with no shortcuts, and that raises the error.
"""

from __future__ import annotations

import struct
from mmap import mmap
from typing import Any, TypeAlias, TypeVar

from pywire.binary.packed import unpack
from pywire.binary.tables import (
    BLOB,
    CAREFUL,
    MESSAGE,
    MESSAGES,
    PACKED,
    PLAIN,
    QUICK,
    TEXT,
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
from pywire.model.ranks import ABOVE_ALL, Entry, after_plain_route
from pywire.model.scalars import UINT64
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
from pywire.wire.limits import TOO_DEEP, TOO_DEEP_FOR_PYTHON, too_large

M = TypeVar("M", bound=Message)

Values: TypeAlias = dict[str, Any]
"""The `__dict__` of the message being read."""

Unfrozen: TypeAlias = list[Values]
"""The messages whose unknown fields are still a growing `bytearray`."""


def _new(cls: type[M]) -> M:
    message = object.__new__(cls)
    object.__setattr__(message, "__decoded__", 0)
    return message


def decode(
    cls: type[M], data: Buffer, *, max_depth: int = MAX_DEPTH, max_size: int = MAX_SIZE
) -> M:
    """Read a message from any bytes-like object. A missing required field is not an error."""
    try:
        table = cls.__schema__.derived[QUICK].table
        message = _new(cls)
    except (AttributeError, KeyError, TypeError):
        table = layout_of(schema_of(cls), QUICK).table
        message = _new(cls)
    source = data if type(data) is bytes else _sliced_as_bytes(data, max_size)
    size = len(source)
    if size > max_size:
        raise DecodeError(too_large(size, max_size))
    unfrozen: Unfrozen = []
    try:
        _read_fields(table, message, source, 0, size, max_depth, unfrozen)
    except (DecodeError, IndexError, struct.error, RecursionError):
        raise _fault(cls, source, max_depth) from None
    for values in unfrozen:
        values[UNKNOWN] = bytes(values.pop(UNKNOWN))  # Last, as `model.message` requires.
    return message


def _fault(cls: type[Message], data: bytes, depth: int) -> DecodeError:
    """The first thing that is wrong with `data`."""
    table = layout_of(cls.__schema__, CAREFUL).table
    try:
        _read_fields(table, _new(cls), data, 0, len(data), depth, [])
    except DecodeError as error:
        return error.with_traceback(None)
    except RecursionError:
        pass
    return DecodeError(TOO_DEEP_FOR_PYTHON)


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
    message: Any,
    data: bytes,
    position: int,
    end: int,
    depth: int,
    unfrozen: Unfrozen,
    last: int = 0,
) -> None:
    """Read `data[position:end]` into `message`, with `depth` levels left below it."""
    # This loop is long and flat because a call costs about as much as reading a field. See
    # `model.ranks` for `last`; `items` is the list or dict of the field that has that rank.
    items: Any = None
    while position < end:
        opening = position
        kind, name, detail, rank, limit = table[data[position]]
        if last >= limit:
            if kind == TWO_BYTE_TAG:
                position += 1
                kind, name, detail, rank, limit = detail[data[position]]
            if last >= limit:
                kind = PLAIN
        if kind < VARINT:
            size = data[position + 1]
            start = position + 2
            if size > 127:
                if data[start] < 128:
                    size += (data[start] << 7) - 128
                    start += 1
                else:
                    start, position = read_length(data, position + 1, end)
                    size = position - start
            position = start + size
            if position > end:
                break
            if kind < TEXT:
                cls, inner = detail
                child = _new(cls)
                below = depth - 1
                if kind == MESSAGES:
                    if rank == last:
                        items.append(child)
                    else:
                        items = [child]
                        setattr(message, name, items)
                elif kind == MESSAGE:
                    setattr(message, name, child)
                else:
                    # The usual map entry: 0A length key 12 length value, and nothing else.
                    try:
                        middle = start + 2 + data[start + 1]
                        key = data[start + 2 : middle].decode()
                        usual = (
                            data[start] == 0x0A and data[start + 1] < 128 and data[middle] == 0x12
                        )
                        size = data[middle + 1]
                        start = middle + 2
                        if size > 127:
                            size, start = read_varint(data, middle + 1, position, 5)
                    except (IndexError, ValueError):
                        usual = False
                    if not usual or start + size != position:
                        child = None
                    elif rank == last:
                        items[key] = child
                    else:
                        items = {key: child}
                        setattr(message, name, items)
                    below -= 1
                if child is not None:
                    if below < 0:
                        raise DecodeError(TOO_DEEP)
                    last = rank
                    if size == 2:  # Very often one small number, which is not worth a call.
                        kind, name, detail, rank, limit = inner[data[start]]
                        if (
                            kind == VARINT
                            and 0 < limit <= rank
                            and (value := detail[0][data[start + 1]]) is not None
                        ):
                            setattr(child, name, value)
                            continue
                    if size:
                        _read_fields(inner, child, data, start, position, below, unfrozen)
                    continue
            elif kind < PACKED:
                try:
                    value = data[start:position].decode() if kind < BLOB else data[start:position]
                except UnicodeDecodeError:
                    pass
                else:
                    if limit <= rank:
                        setattr(message, name, value)
                    elif rank == last:
                        items.append(value)
                    else:
                        items = [value]
                        setattr(message, name, items)
                    last = rank
                    continue
            elif kind == PACKED:
                if rank == last:
                    items += unpack(detail, data, start, position)
                else:
                    items = unpack(detail, data, start, position)
                    setattr(message, name, items)
                    last = rank
                continue
            elif depth > 0:
                entry = Entry()
                _read_fields(detail, entry, data, start, position, depth - 1, unfrozen)
                if entry.unknown_fields or entry.key is None or entry.value is None:
                    field = table[0][2].fields[rank // 2]
                    if not _store_entry(field, message.__dict__, entry):
                        _keep_unknown(message.__dict__, data[opening:position], unfrozen)
                    rank += 1
                elif rank == last:
                    items[entry.key] = entry.value
                else:
                    items = {entry.key: entry.value}
                    setattr(message, name, items)
                last = rank
                continue
        elif kind < PLAIN:
            if kind == VARINT:
                one_byte_values, from_raw = detail
                value = one_byte_values[data[position + 1]]
                position += 2
                if value is None and from_raw:
                    raw, position = read_varint(data, position - 1, end)
                    value = from_raw(raw)
            else:
                (value,) = detail.unpack_from(data, position + 1)
                position += 1 + detail.size
                if value != value:  # `struct` may change the bits of a NaN.
                    value = None
            if value is not None:
                if limit <= rank:
                    setattr(message, name, value)
                elif rank == last:
                    items.append(value)
                else:
                    items = [value]
                    setattr(message, name, items)
                last = rank
                continue
        position, number = _read_field(
            table[0][2], message.__dict__, data, opening, end, depth, unfrozen
        )
        last = after_plain_route(last, number)
    if position != end:
        raise DecodeError("a field runs past the end of its message")


def _read_field(
    layout: Layout,
    values: Values,
    data: bytes,
    position: int,
    end: int,
    depth: int,
    unfrozen: Unfrozen,
) -> tuple[int, int]:
    """Read one field into `values`. Return the position after it, and its number if it is known."""
    try:
        number, wire_type, after_tag = read_tag(data, position, end)
        field = layout.fields.get(number)
        stored = True
        if field and field.packable and wire_type is WireType.LEN:
            start, stop = read_length(data, after_tag, end)
            if refused := _store_packed(field, values, data, start, stop):
                _keep_unknown(values, refused, unfrozen)
        elif field and wire_type is field.wire_type and field.number in layout.children:
            if depth < 1:
                raise DecodeError(TOO_DEEP, position)
            stop, stored = _read_nested(
                layout, field, values, data, after_tag, end, depth - 1, unfrozen
            )
        else:
            raw, stop = read_field(data, position, end, depth)
            stored = False
            if field and wire_type is field.wire_type:
                stored = _store_scalar(layout, field, values, raw.value, stop)
            elif layout.schema and layout.schema.message_set and raw[:2] == (1, WireType.SGROUP):
                stored = _read_item(layout, values, data, after_tag, stop, depth - 1, unfrozen)
    except DecodeError as error:
        error.within(_step(layout, values, data, position, end))
        raise
    if not stored:
        _keep_unknown(values, data[position:stop], unfrozen)
    return stop, number if field else 0


def _keep_unknown(values: Values, fields: bytes, unfrozen: Unfrozen) -> None:
    if UNKNOWN not in values:
        values[UNKNOWN] = bytearray()
        unfrozen.append(values)
    values[UNKNOWN] += fields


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
    if isinstance(scalar, EnumSchema) and not all(map(scalar.admits, items)):
        pairs = zip(unpack(UINT64, data, start, stop), items, strict=True)
        refused = [raw for raw, item in pairs if not scalar.admits(item)]
        items = list(filter(scalar.admits, items))
    values.setdefault(field.attribute, []).extend(items)
    return b"".join(encode_field(field.number, WireType.VARINT, raw) for raw in refused)


def _store_entry(field: Field, values: Values, entry: Entry) -> bool:
    """Store a map entry, unless it has unknown fields, for which a dict has no place."""
    assert field.entry
    if entry.unknown_fields:
        return False
    key, value = (vars(entry).get(part.attribute, part.default) for part in field.entry)
    values.setdefault(field.attribute, {})[key] = _new(field.type) if value is None else value
    return True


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
        entry = Entry()
        position, stop = read_length(data, position, end)
        _read_fields(inner.table, entry, data, position, stop, depth, unfrozen)
        return stop, _store_entry(field, values, entry)
    # A singular message that comes twice is merged.
    child = None if field.repeated else values.get(field.attribute)
    last = 0 if child is None else ABOVE_ALL
    if child is None:
        child = _new(field.type)
    if field.group:
        while not read_group_end(data, position, end, field.number):
            position, _ = _read_field(inner, vars(child), data, position, end, depth, unfrozen)
        stop = read_tag(data, position, end)[2]
    else:
        position, stop = read_length(data, position, end)
        _read_fields(inner.table, child, data, position, stop, depth, unfrozen, last)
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
