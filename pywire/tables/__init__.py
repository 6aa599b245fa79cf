"""Converts between many encoded messages and Arrow tables, with a row for each message.

The work is done by numpy, a whole column at a time, so no Python object is made for a message.
Start with `columns`, which says what column each field becomes. Then read `reader` or `writer`.

- Reading: `reader` builds the columns. `lockstep` finds the fields, `bulk_reader` reads their
  bytes, and `map_keys` picks entries out of maps. `irregular` handles unusual records.
- Writing: `writer` encodes the columns. `frames` and `objects` turn the user's data into Arrow
  arrays, `layouts` simplifies those, `values` checks them, and `pieces` holds the bytes.
- Both: `batches` cuts the work into batches, and `arrays` converts between numpy and Arrow.
  `scalars`, `enums` and `times` convert the values of those types.
- Files: `streams` reads and writes files of records, `inputs` adapts the inputs of a command, and
  `parquet` reads and writes Parquet.
"""

from pywire.extras import needs_extra

with needs_extra("tables"):
    from pywire.tables.reader import decode
    from pywire.tables.streams import read, write
    from pywire.tables.writer import encode

__all__ = ["decode", "encode", "read", "write"]
