"""The metadata that pywire stores in a Parquet file: the message type and the column options.

With this metadata, a user who reads the file need not give the type or those options again.
"""

from __future__ import annotations

from typing import NamedTuple

from pywire.tables.columns import ColumnOptions

_TYPE, _TIME_UNIT, _ENUMS = b"pywire.type", b"pywire.time_unit", b"pywire.enums"


class Notes(NamedTuple):
    """The message type of a file's rows, and the options with which its columns were made."""

    type_name: str
    """The full name of the message type. It is empty in a file from another program."""
    options: ColumnOptions | None
    """`None` in a file from another program, or from a pywire that had no such options."""

    @classmethod
    def of(cls, metadata: dict[bytes, bytes] | None) -> Notes:
        """Read the notes from the metadata of an Arrow schema."""
        metadata = metadata or {}
        options = None
        if _TIME_UNIT in metadata:
            time_unit = metadata[_TIME_UNIT].decode(errors="replace")
            options = ColumnOptions(time_unit, enum_names=metadata.get(_ENUMS) == b"names")
        return cls(metadata.get(_TYPE, b"").decode(errors="replace"), options)

    def metadata(self) -> dict[bytes, bytes]:
        """Return these notes as the metadata of an Arrow schema."""
        options = self.options or ColumnOptions()
        return {
            _TYPE: self.type_name.encode(),
            _TIME_UNIT: options.time_unit.encode(),
            _ENUMS: b"names" if options.enum_names else b"numbers",
        }
