"""The changes between two files, which may be in different formats."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from pywire.compare.changes import Change, diff
from pywire.compare.raw import diff_raw, diff_raw_records
from pywire.compare.report import count_lines
from pywire.compare.streams import diff_records
from pywire.errors import Advice, WrongFileError
from pywire.files.errors import USE_RAW, UnguessedTypeError
from pywire.files.evidence import examine, well_formed
from pywire.files.inputs import Input, open_input
from pywire.files.kinds import Format
from pywire.files.options import ReadOptions
from pywire.files.paths import PathOrFile, model_folder
from pywire.files.reading import binary_input, typed_input
from pywire.model import editing
from pywire.model.message import Message
from pywire.model.schema import full_name

_MODELS = ("tensorflow.GraphDef", "tensorflow.MetaGraphDef", "tensorflow.SavedModel")


class Comparison(NamedTuple):
    """What differs between two files."""

    changes: list[Change]
    abridged: list[Change]
    """The changes without those that only follow from others, for a person to read."""
    counts: Iterable[str] = ()
    """Lines that count the changes."""
    left_out: str = ""
    """A sentence on what was not compared."""


class _Side(NamedTuple):
    """One file, read whole."""

    cls: type[Message]
    format: Format
    contents: list[bytes]
    messages: list[Any]


def compare_files(
    old: PathOrFile,
    new: PathOrFile,
    cls: type[Message] | None,
    options: ReadOptions,
    drop_unknown: bool = False,
) -> Comparison:
    """Compare two messages, two streams or two models. With no class, the type is guessed."""
    with open_input(old, options) as old_input, open_input(new, options) as new_input:
        before, after = _read_both(old_input, new_input, cls)
        is_stream = old_input.is_stream or new_input.is_stream
    if drop_unknown:
        for message in before.messages + after.messages:
            editing.drop_unknown(message)
    is_bundled = before.cls.__module__.startswith("pywire.schemas.")
    if is_bundled and full_name(before.cls) in _MODELS and not is_stream:
        found = _compare_models(before.messages[0], after.messages[0], old, new, options.max_depth)
    else:
        if is_stream:
            changes = diff_records(before.messages, after.messages, options.max_depth)
        else:
            changes = diff(before.messages[0], after.messages[0], max_depth=options.max_depth)
        found = Comparison(changes, changes, count_lines(changes))
    if not (found.changes or options.force):
        _refuse_hidden_difference(before, after, cls is None, options.max_depth)
    return found


def compare_raw_files(old: PathOrFile, new: PathOrFile, options: ReadOptions) -> Comparison:
    """Compare two binary files by field number, with no schema."""

    def read(source: PathOrFile) -> tuple[list[bytes], bool]:
        with open_input(source, options) as input:
            binary = binary_input(input, well_formed)
            return [content for _, content in binary.messages()], binary.is_stream

    (before, was_stream), (after, is_stream) = read(old), read(new)
    if was_stream or is_stream:
        changes = diff_raw_records(before, after)
    else:
        changes = diff_raw(before[0], after[0])
    return Comparison(changes, changes)


def _read_both(old: Input, new: Input, cls: type[Message] | None) -> tuple[_Side, _Side]:
    """Either file can tell the type of both, as when the other is empty."""
    try:
        before = _read(old, cls)
    except UnguessedTypeError:
        if old.is_stream:
            raise
        after = _read(new, None)
        return _read(old, after.cls if after.messages else None), after
    return before, _read(new, before.cls if before.messages else cls)


def _read(input: Input, cls: type[Message] | None) -> _Side:
    typed = typed_input(input, cls)
    side = _Side(typed.cls, typed.format, [], [])
    for record, message in typed.messages():
        side.contents.append(record.content)
        side.messages.append(message)
    return side


def _compare_models(
    before: Message, after: Message, old: PathOrFile, new: PathOrFile, max_depth: int
) -> Comparison:
    from pywire.tensorflow.changes.comparison import ModelChanges

    old_folder, new_folder = model_folder(old), model_folder(new)
    folders = (old_folder, new_folder) if old_folder and new_folder else None
    left_out = ""
    if full_name(type(before)) == "tensorflow.SavedModel" and not folders:
        left_out = (
            "variables and assets are not compared; for that, name the folders of both models"
        )
    found = ModelChanges(before, after, folders, max_depth)
    return Comparison(found.changes, found.abridged(), found.count_lines(), left_out)


def _refuse_hidden_difference(before: _Side, after: _Side, is_guess: bool, max_depth: int) -> None:
    """The files read as equal messages. Raise if a wrong type could be hiding a difference.

    A type that was given is believed, unless it lacks some fields or the bytes are suspect.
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
