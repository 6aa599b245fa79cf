"""Reads the two files of a comparison as messages of one type."""

from __future__ import annotations

from typing import Any, NamedTuple

from pywire.errors import Advice, WrongFileError
from pywire.files.diagnosis.evidence import examine
from pywire.files.errors import USE_RAW, UnguessedTypeError
from pywire.files.inputs import Input, open_input
from pywire.files.kinds import Format
from pywire.files.options import ReadOptions
from pywire.files.paths import PathOrFile
from pywire.files.reading import typed_input
from pywire.model.message import Message
from pywire.model.schema import full_name


class Side(NamedTuple):
    """One of the two files of a comparison, with each message as bytes and as an object."""

    cls: type[Message]
    format: Format
    is_stream: bool
    contents: list[bytes]
    messages: list[Any]


def read_sides(
    old: PathOrFile, new: PathOrFile, cls: type[Message] | None, options: ReadOptions
) -> tuple[Side, Side]:
    """Read both files. With no class, the type is guessed."""
    with open_input(old, options) as old_input, open_input(new, options) as new_input:
        return _read_both(old_input, new_input, cls)


def _read_both(old: Input, new: Input, cls: type[Message] | None) -> tuple[Side, Side]:
    """Read both inputs as one type.

    With no class, the type is guessed from the old input. If that fails, as it does for an empty
    file, the type is guessed from the new input.
    """
    try:
        before = _read(old, cls)
    except UnguessedTypeError:
        if old.is_stream:
            raise
        after = _read(new, None)
        return _read(old, after.cls if after.messages else None), after
    return before, _read(new, before.cls if before.messages else cls)


def _read(input: Input, cls: type[Message] | None) -> Side:
    typed = typed_input(input, cls)
    side = Side(typed.cls, typed.format, typed.is_stream, [], [])
    for record, message in typed.messages():
        side.contents.append(record.content)
        side.messages.append(message)
    return side


def refuse_hidden_difference(before: Side, after: Side, is_guess: bool, max_depth: int) -> None:
    """Raise if two files decode to equal messages, but a wrong type could be hiding a difference.

    Call this only if the messages are equal. For each pair of messages whose bytes differ, this
    looks at how the two are encoded, and raises `WrongFileError` in two cases:

    - The encoding is legal, but no encoder writes it, such as a sub-message in several parts.
    - The encoding is one that some encoders write and Google's does not, such as a needless zero.
      This counts only if the type was guessed, or if the data has top-level fields that the type
      does not declare.
    """
    if not before.format == after.format == "binary":
        return
    for old, new in zip(before.contents, after.contents, strict=True):
        if old == new:
            continue
        both = examine(before.cls, old, max_depth) + examine(before.cls, new, max_depth)
        if both.suspect or (both.unusual and (is_guess or both.unknown)):
            name = full_name(before.cls)
            reason = f"the files differ in a way that {name} ignores, and that type may be wrong"
            force = Advice("pass {} to read it anyway", cls=name, force=True)
            raise WrongFileError(reason).advise(force, USE_RAW)
