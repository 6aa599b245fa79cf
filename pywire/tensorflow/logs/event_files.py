"""The scalars in a folder of TensorBoard logs. Each folder that holds event files is a run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from pywire.errors import PywireError, WrongFileError, printable, shown
from pywire.files.errors import CutShortError
from pywire.files.streams import read_stream
from pywire.schemas.tensorflow import DataClass, Event, Summary, SummaryMetadata
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.tensors.tensor_proto import TensorReader


class Scalar(NamedTuple):
    """One value of one curve."""

    run: str
    """The folder of its file, relative to the log folder, which itself is `.`."""
    tag: str
    step: int
    wall_time: float
    value: float


def read_scalars(logdir: str | os.PathLike[str]) -> list[Scalar]:
    """Every scalar below a folder, or in one event file: run by run, in the order of writing."""
    return list(iter_scalars(logdir))


def iter_scalars(logdir: str | os.PathLike[str]) -> Iterator[Scalar]:
    """As `read_scalars`, with one event in memory at a time. The files are looked for at once."""
    root = Path(logdir)
    runs = {".": [root]} if root.is_file() else dict(_runs(root, PurePath(), set()))
    if not runs:
        raise PywireError(f"{printable(str(root))}: no file in it has 'tfevents' in its name")
    return (scalar for run, files in runs.items() for scalar in _of_run(run, files))


def _runs(folder: Path, run: PurePath, outer: set[Path]) -> Iterator[tuple[str, list[Path]]]:
    """Links to folders are followed, but not in a circle."""
    entries = sorted(folder.iterdir())
    names = (entry for entry in entries if "tfevents" in entry.name.lower())
    # macOS and Hadoop keep hidden files, such as `._events...`, beside the real ones.
    if files := [entry for entry in names if entry.is_file() and not entry.name.startswith(".")]:
        yield run.as_posix(), files
    outer = outer | {folder.resolve()}
    for entry in entries:
        if entry.is_dir() and entry.resolve() not in outer:
            yield from _runs(entry, run / entry.name, outer)


def _of_run(run: str, files: list[Path]) -> Iterator[Scalar]:
    described: dict[str, SummaryMetadata] = {}  # A writer may describe a tag only the first time.
    for file in files:
        try:
            # While a program is writing, its last record may be incomplete.
            with suppress(CutShortError):
                for event in read_stream(Event, file, "tfrecord"):
                    for value in _values_in(event):
                        tag = value.tag or value.node_name
                        if value.metadata:
                            described[tag] = value.metadata
                        if (number := _number(value, described.get(tag))) is not None:
                            yield Scalar(run, tag, event.step, event.wall_time, number)
        except PywireError as error:
            error.file = str(file)
            raise


def _values_in(event: Event) -> list[Summary.Value]:
    if event.summary:
        return event.summary.value
    if event.unknown_fields and not event.wall_time:  # One of a newer kind still has its time.
        raise WrongFileError("this is not a log: it holds a record that is no tensorflow.Event")
    return []


def _number(value: Summary.Value, metadata: SummaryMetadata | None) -> float | None:
    """TensorFlow 2 writes every summary as a tensor, and its metadata says what it is for."""
    if value.tensor is None:
        return value.simple_value
    plugin = metadata.plugin_data.plugin_name if metadata and metadata.plugin_data else ""
    is_scalar = plugin == "scalars" or (
        metadata and metadata.data_class == DataClass.DATA_CLASS_SCALAR
    )
    if plugin and not is_scalar:
        return None
    try:
        tensor = TensorReader(value.tensor)
        if tensor.count == 1 and isinstance(number := tensor.values(1)[0], (int, float)):
            return float(number)
        if is_scalar:
            found = f"{tensor.dtype.name} of shape {list(tensor.shape)}"
            raise TensorError(f"expected one real number, found {found}")
    except TensorError as error:
        error.within(f"the tag {shown(value.tag)}")
        raise
    return None
