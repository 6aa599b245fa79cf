"""The row that a message should become, worked out one value at a time; and small batches."""

import struct

import pyarrow as pa

from pywire import decode, encode
from pywire.files.raw_bytes import compression, sources
from pywire.tables import streams

TIMES = ("google.protobuf.Timestamp", "google.protobuf.Duration")


def row_of(message, ancestors=()):
    """Floats are their bits, times are nanoseconds, and a recursive field is its usual encoding."""
    below = (*ancestors, type(message))
    return {
        field.attribute: _cell(field, getattr(message, field.attribute), below)
        for field in message.__schema__.fields
    }


def rows_in(cls, table):
    """A table's rows in the form of `row_of`."""
    table.validate(full=True)
    by_attribute = cls.__schema__.by_attribute
    return [
        {name: _read(by_attribute[name], table[name][index]) for name in table.column_names}
        for index in range(table.num_rows)
    ]


def _cell(field, value, ancestors):
    if field.entry:
        return [(key, _element(field, item, ancestors)) for key, item in value.items()]
    if field.repeated:
        return [_element(field, item, ancestors) for item in value]
    return None if value is None else _element(field, value, ancestors)


def _element(field, value, ancestors):
    if not field.message:
        return (
            struct.pack("d", value) if isinstance(value, float) and value == value else _nan(value)
        )
    if field.message in ancestors:
        return encode(value, partial=True, deterministic=True)
    if field.message.__schema__.name in TIMES:
        return value.seconds * 10**9 + value.nanos
    return row_of(value, ancestors)


def _nan(value):
    return value if value == value else "NaN"


def _read(field, cell):
    if not cell.is_valid:
        return None
    if isinstance(cell, pa.MapScalar):
        return [(entry[0].as_py(), _read(field, entry[1])) for entry in cell.values]
    if isinstance(cell, pa.ListScalar):
        return [_read(field, item) for item in cell.values]
    if isinstance(cell, pa.StructScalar):
        return {f.attribute: _read(f, cell[f.attribute]) for f in field.message.__schema__.fields}
    if isinstance(cell, (pa.TimestampScalar, pa.DurationScalar)):
        return cell.value
    if field.message:
        return _element(field, decode(field.message, cell.as_py()), (field.message,))
    return _element(field, cell.as_py(), ())


def use_small_batches(monkeypatch, rows):
    """Have files read in batches of this many rows. With so small a buffer, a run is one record."""
    monkeypatch.setattr(sources, "CHUNK", 4)
    monkeypatch.setattr(compression, "CHUNK", 4)
    monkeypatch.setattr(streams, "BATCH_ROWS", rows)
