"""Reads the scalars in a folder of TensorBoard logs.

An event file is a TFRecord file of `Event` messages. TensorBoard calls each folder that holds event
files a run.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from pywire.errors import Advice, PywireError, WrongFileError, printable, shown
from pywire.files.errors import CutShortError
from pywire.files.framing.records import OnDamage
from pywire.files.paths import FilePath
from pywire.files.streams import read_stream
from pywire.schemas.tensorflow import DataClass, Event, Summary, SummaryMetadata
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.tensors.tensor_proto import TensorReader

_NOT_A_LOG = "this is not a log"


class Scalar(NamedTuple):
    """One logged value, such as the loss at one step."""

    run: str
    """The folder of the event file, relative to the log folder. The log folder itself is `.`."""
    tag: str
    step: int
    wall_time: float
    value: float


def read_scalars(logdir: FilePath, *, on_damage: OnDamage | None = None) -> list[Scalar]:
    """Return every scalar in a log folder or in one event file, run by run, in the order written.

    A damaged record, or a file that is not a log, raises an error. If `on_damage` is given, that
    function is called with the error instead, and all values that can still be read are returned.
    """
    return list(iter_scalars(logdir, on_damage=on_damage))


def iter_scalars(logdir: FilePath, *, on_damage: OnDamage | None = None) -> Iterator[Scalar]:
    """Iterate over the scalars that `read_scalars` returns, holding one event in memory at a time.

    The folder is searched for event files right away, before the iteration starts.
    """
    root = Path(logdir)
    if root.is_file():
        _require_log(root)
        runs = {".": [root]}
    else:
        runs = dict(_runs(root, PurePath(), set()))
    if not runs:
        raise PywireError(f"{printable(str(root))}: no file in it has 'tfevents' in its name")
    report = on_damage or _refuse
    return (scalar for run, files in runs.items() for scalar in _of_run(run, files, report))


def _refuse(error: PywireError) -> None:
    raise error.advise(Advice("pass a function as {} to read all the rest", on_damage=None))


def _require_log(file: Path) -> None:
    """Raise if a file is not a log at all. Damage after its first record is not reported here."""
    first = next(_events(file), None)
    if isinstance(first, WrongFileError):
        raise first


def _runs(folder: Path, run: PurePath, outer: set[Path]) -> Iterator[tuple[str, list[Path]]]:
    """Yield the name and the event files of each run in or below `folder`.

    A link to a folder is followed, unless it leads to one of `outer`, the folders around this one.
    """
    entries = sorted(folder.iterdir())
    names = (entry for entry in entries if "tfevents" in entry.name.lower())
    # macOS and Hadoop keep hidden files, such as `._events...`, beside the real ones.
    files = [entry for entry in names if entry.is_file() and not entry.name.startswith(".")]
    if files:
        yield run.as_posix(), files
    outer = outer | {folder.resolve()}
    for entry in entries:
        if entry.is_dir() and entry.resolve() not in outer:
            yield from _runs(entry, run / entry.name, outer)


def _of_run(run: str, files: list[Path], report: OnDamage) -> Iterator[Scalar]:
    """Yield the scalars in the files of one run, and call `report` with each error."""
    # A log may have metadata only with the first value of a tag, so keep it for the later values.
    described: dict[str, SummaryMetadata] = {}
    for file in files:
        for event in _events(file):
            if isinstance(event, PywireError):
                report(event)
                continue
            if not event.summary:
                continue
            for value in event.summary.value:
                tag = value.tag or value.node_name
                if value.metadata:
                    described[tag] = value.metadata
                try:
                    number = _number(value, described.get(tag))
                except TensorError as error:
                    error.file = str(file)
                    report(error)
                    continue
                if number is not None:
                    yield Scalar(run, tag, event.step, event.wall_time, number)


def _events(file: Path) -> Iterator[Event | PywireError]:
    """Yield the events of a file and, in their places among the events, its errors.

    Reading goes on after a record whose content is damaged. After a damaged length, such as the
    zeros that a crash leaves, the next record cannot be found, so that error ends the file.
    """
    errors: list[PywireError] = []
    try:
        for event in read_stream(Event, file, "tfrecord", on_damage=errors.append):
            # Unknown fields alone do not prove that this is not an Event: a newer TensorFlow may
            # have added fields. But a real Event would still have a `wall_time` or a `summary`.
            if event.unknown_fields and not (event.summary or event.wall_time):
                raise WrongFileError(f"{_NOT_A_LOG}: one of its records is not a tensorflow.Event")
            yield from errors
            errors.clear()
            yield event
    except CutShortError:
        pass  # While a program is writing, its last record may be incomplete.
    except OSError as error:
        errors.append(WrongFileError(error.strerror or str(error)))
    except PywireError as error:
        if error.record == 0:
            errors.append(WrongFileError(f"{_NOT_A_LOG}, or its start is damaged: {error.reason}"))
        else:
            errors.append(error)
            if error.record:
                error.add_remark("the rest of the file cannot be read")
    for each in errors:
        each.file = str(file)
        yield each


def _number(value: Summary.Value, metadata: SummaryMetadata | None) -> float | None:
    """Return the number that a summary value holds, or `None` if the value is not a scalar.

    TensorFlow 2 writes every summary as a tensor. `metadata` says whether the tensor is a scalar or
    something else, such as an image.
    """
    if value.tensor is None:
        return value.simple_value
    plugin = metadata.plugin_data.plugin_name if metadata and metadata.plugin_data else ""
    data_class = metadata.data_class if metadata else None
    is_scalar = plugin == "scalars" or data_class == DataClass.DATA_CLASS_SCALAR
    if plugin and not is_scalar:
        return None
    try:
        tensor = TensorReader(value.tensor)
        number = tensor.values(1)[0] if tensor.count == 1 else None
        if isinstance(number, (int, float)):
            return float(number)
        if is_scalar:
            found = f"{tensor.dtype.name} of shape {list(tensor.shape)}"
            raise TensorError(f"expected one real number, found {found}")
    except TensorError as error:
        error.within(f"the tag {shown(value.tag)}")
        raise
    return None
