"""Decoding only the fields that the `only=` argument names.

Each encoded field starts with a tag, which holds its field number. The decoder looks the tag up in
a table of functions. This module builds a table whose functions skip the fields not asked for.

Most decoding time goes into creating Python objects, and skipping a field creates none. The tag
and the length say where the field ends, so its content is neither copied nor checked.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pywire.binary import stores
from pywire.binary.mapped import RELEASE_BLOCK_BITS, MappedFile
from pywire.binary.reader import Readers
from pywire.binary.scalar_readers import Read, scalar_reader
from pywire.binary.tags import TagTable
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import schema_of
from pywire.model.selection import Selection, as_paths, selection_from_paths
from pywire.model.storage import RECEIVED, setter
from pywire.wire import read_span


def table_for_paths(cls: type[Message], only: Iterable[str]) -> list[Read]:
    """Return a table of functions that reads the fields at the paths `only`, and skips the rest."""
    return SelectingReaders.table_for(selection_from_paths(schema_of(cls).cls, as_paths(only)))


class SelectingReaders(Readers):
    """Chooses the function for each tag of the chosen fields. All other tags are skipped."""

    full_readers: type[Readers] = Readers
    """The class that builds the table for a sub-message of which every field is wanted."""

    def __init__(self, selection: Selection) -> None:
        schema = selection.schema
        self.chosen = selection.fields
        self.oneofs = {field.oneof for field in self.chosen if field.oneof}
        super().__init__(schema.fields, setter(schema.cls), schema.message_set)

    @classmethod
    def table_for(cls, selection: Selection) -> list[Read]:
        """Return the table for a selection. It is built on first use, and then cached."""
        if cls not in selection.derived:
            selection.derived.setdefault(cls, cls(selection).table)
        table: list[Read] = selection.derived[cls]
        return table

    def tag_table(self) -> TagTable:
        return TagTable(self.known_tags(), self.reader, _release_skipped_pages)

    def known_tags(self) -> set[int]:
        """Return the tags that cannot simply be skipped.

        These include the tags of fields that share a oneof with a chosen field. Only one field of
        a oneof can be set, so such a field unsets the chosen field if it comes later in the data.
        """
        skipped = {
            tag
            for tag, field in self.by_tag.items()
            if field not in self.chosen and field.oneof not in self.oneofs
        }
        return super().known_tags() - skipped

    def reader(self, tag: int, tag_size: int) -> Read:
        field = self.by_tag.get(tag)
        if field and field not in self.chosen:
            return self._oneof_clearing_reader(field, tag_size)
        read = super().reader(tag, tag_size)
        may_store_unknown = field is None or field.entry or _is_closed_enum(field)
        return _without_unknown(read) if may_store_unknown else read

    def inner_table(self, field: Field) -> list[Read]:
        if inner := self.chosen.get(field):
            return self.table_for(inner)
        return self.full_readers.table_of(field.type.__schema__)

    def entry_table(self, field: Field) -> list[Read]:
        assert field.entry
        inner = self.inner_table(field) if field.message else None
        return self.full_readers(field.entry, setattr, value_table=inner).table

    def extensions(self) -> list[Field]:
        return list(self.chosen)

    def _oneof_clearing_reader(self, field: Field, tag_size: int) -> Read:
        """Return a function that skips a member of a oneof, and unsets any earlier member."""
        choose = stores.oneof_store(field, self.bits[field.oneof], self.put)

        def unset(message: Any, attribute: str, value: Any) -> None:
            choose(message, attribute, None)

        if _is_closed_enum(field):  # An undeclared enum number leaves the oneof as it is.
            return _without_unknown(scalar_reader(field, unset, tag_size))

        def skip_member(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
            stop = read_span(data, position - tag_size, end, depth).end
            unset(message, field.attribute, None)
            _release_skipped_pages(message, data, position, stop)
            return stop

        return skip_member


def _release_skipped_pages(message: Any, data: bytes, start: int, stop: int) -> None:
    """Free the memory of a mapped file if skipping from `start` to `stop` entered a new block."""
    if (start ^ stop) >> RELEASE_BLOCK_BITS and isinstance(data, MappedFile):
        data.release_pages()


def _is_closed_enum(field: Field) -> bool:
    return isinstance(field.scalar, EnumSchema) and field.scalar.closed


def _without_unknown(read: Read) -> Read:
    """Wrap `read` so that it discards any unknown fields that it stores in the message.

    A result of `only=` has no unknown fields, but reading a map, a closed enum or a MessageSet can
    store some. For example, a closed enum stores each number that it does not declare as unknown.
    """

    def read_known(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        stop = read(message, data, position, end, depth)
        if hasattr(message, RECEIVED):
            object.__delattr__(message, RECEIVED)
        return stop

    return read_known
