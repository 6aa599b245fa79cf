"""Many messages at once, as Arrow tables. No Python object is made for a message."""

from pywire.extras import needs_extra

with needs_extra("tables"):
    from pywire.tables.reader import decode
    from pywire.tables.streams import read, write
    from pywire.tables.writer import encode

__all__ = ["decode", "encode", "read", "write"]
