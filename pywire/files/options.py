"""The options for reading files, collected in one object."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from pywire.errors import PywireError, shown
from pywire.files.framing.records import OnDamage
from pywire.files.kinds import FileFormat, Framing, checked_framing
from pywire.model.message import Message
from pywire.model.selection import Selection, as_paths, selection_from_paths
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `load` and `convert` that are about reading."""

    format: FileFormat | None = None
    framing: Framing | None = None
    skip_bytes: int = 0
    force: bool = False
    ignore_unknown: bool = False
    registry: Types | None = None
    max_depth: int = MAX_DEPTH
    max_size: int = MAX_SIZE
    on_damage: OnDamage | None = None
    on_guess: Callable[[str, type[Message]], object] | None = None
    select: Callable[[type[Message]], Selection | None] | None = None
    """Takes the message class, once that is known, and returns the fields to read."""

    @property
    def changes_bytes(self) -> bool:
        """Whether the options say that the input is anything but one plain binary message."""
        return bool(self.framing or self.skip_bytes) or self.format not in (None, "binary")

    def selection(self, cls: type[Message]) -> Selection | None:
        """The fields of `cls` to read, or `None` for all."""
        return self.select(cls) if self.select and cls is not Message else None

    def __post_init__(self) -> None:
        if self.framing is not None:
            checked_framing(self.framing)
        check_count("skip_bytes", self.skip_bytes)


def selecting(only: Iterable[str] | None) -> Callable[[type[Message]], Selection] | None:
    """Turn the field paths of `only=` into a function for `ReadOptions.select`."""
    return None if only is None else partial(selection_from_paths, paths=as_paths(only))


def check_count(keyword: str, value: object) -> None:
    """Raise unless the value of a keyword is a whole number, from 0 up."""
    if not isinstance(value, int) or value < 0:
        raise PywireError(f"expected a whole number from 0 up for {keyword}, found {shown(value)}")
