"""The records of a stream in any format, and how an error in a record gets its position."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import NamedTuple, TypeAlias, TypeVar

from pywire.errors import DecodeError, ParseError, PywireError

T = TypeVar("T")

OnDamage: TypeAlias = Callable[[PywireError], object]
"""A function that is called with the error of a damaged record. Reading then goes on."""


class Record(NamedTuple):
    """One message of a stream, not yet decoded or parsed."""

    number: int
    """Its index in the stream."""
    place: int
    """The offset of its payload or, in text and JSON, the number of lines before it."""
    content: bytes


class Run(NamedTuple):
    """Consecutive records, kept in parallel lists, which is faster than a `Record` for each."""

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
    """Yield each record together with `read(record.content)`.

    An error from `read` gets its position in the stream. It is then passed to `on_damage`, if that
    is given, and otherwise raised.
    """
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
    """Change an error's offset or line so that it counts from the start of the stream."""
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
