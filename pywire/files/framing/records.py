"""The records of a stream in any format, and the places of their errors."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import NamedTuple, TypeAlias, TypeVar

from pywire.errors import DecodeError, ParseError, PywireError

T = TypeVar("T")

OnDamage: TypeAlias = Callable[[PywireError], object]
"""Gets the error of a damaged record, after which reading goes on with the next record."""


class Record(NamedTuple):
    """One message of a stream, not yet read."""

    number: int
    """Its index in the stream."""
    place: int
    """The offset of its payload or, in text and JSON, the number of lines before it."""
    content: bytes


class Run(NamedTuple):
    """Records that follow one another, held in a form that is quicker for many."""

    first: int
    """The index of the first record in the stream."""
    places: list[int]
    contents: list[bytes]

    @classmethod
    def of(cls, record: Record) -> Run:
        """A run of one record."""
        return cls(record.number, [record.place], [record.content])

    def records(self) -> Iterator[Record]:
        return map(Record, count(self.first), self.places, self.contents)


def read_records(
    read: Callable[[bytes], T], records: Iterable[Record], on_damage: OnDamage | None = None
) -> Iterator[tuple[Record, T]]:
    """Each record, with what `read` makes of its content."""
    for record in records:
        try:
            result = read(record.content)
        except (DecodeError, ParseError) as error:
            place_in_stream(error, record)
            if not on_damage:
                raise
            on_damage(error)
        else:
            yield record, result


def place_in_stream(error: DecodeError | ParseError, record: Record) -> None:
    """Turn an error's place in a record into its place in the stream."""
    error.record = record.number
    if isinstance(error, DecodeError):
        error.offset += record.place
    else:
        error.line += record.place


def naming_file(on_damage: OnDamage | None, name: str) -> OnDamage | None:
    """Wrap `on_damage`, so that `error.file` is set to `name` before each call."""
    if on_damage is None:
        return None

    def report(error: PywireError) -> None:
        error.file = name
        on_damage(error)

    return report
