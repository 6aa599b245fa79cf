"""`pywire diff`: finds the changes between two files, which may be in different formats."""

from __future__ import annotations

from pywire.compare.changes import diff
from pywire.compare.raw import diff_raw, diff_raw_records
from pywire.compare.report import Comparison, count_lines
from pywire.compare.sides import read_sides, refuse_hidden_difference
from pywire.compare.streams import diff_records
from pywire.files.diagnosis.evidence import well_formed
from pywire.files.inputs import open_input
from pywire.files.options import ReadOptions
from pywire.files.paths import PathOrFile
from pywire.files.reading import binary_input
from pywire.model import editing
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.tensorflow.changes.paths import names_checkpoint

_MODELS = ("tensorflow.GraphDef", "tensorflow.MetaGraphDef", "tensorflow.SavedModel")


def compare_files(
    old: PathOrFile,
    new: PathOrFile,
    cls: type[Message] | None,
    options: ReadOptions,
    drop_unknown: bool = False,
) -> Comparison:
    """Compare two messages, streams, models or checkpoints. With no class, the type is guessed."""
    if cls is None and (names_checkpoint(old) or names_checkpoint(new)):
        from pywire.tensorflow.changes.models import compare_checkpoints

        return compare_checkpoints(old, new)
    before, after = read_sides(old, new, cls, options)
    is_stream = before.is_stream or after.is_stream
    if drop_unknown:
        for message in before.messages + after.messages:
            editing.drop_unknown(message)
    is_bundled = before.cls.__module__.startswith("pywire.schemas.")
    if is_bundled and full_name(before.cls) in _MODELS and not is_stream:
        from pywire.tensorflow.changes.models import compare_models

        found = compare_models(before.messages[0], after.messages[0], old, new, options.max_depth)
    else:
        if is_stream:
            changes = diff_records(before.messages, after.messages, options.max_depth)
        else:
            changes = diff(before.messages[0], after.messages[0], max_depth=options.max_depth)
        found = Comparison(changes, changes, count_lines(changes))
    if not (found.changes or options.force):
        refuse_hidden_difference(before, after, cls is None, options.max_depth)
    return found


def compare_raw_files(old: PathOrFile, new: PathOrFile, options: ReadOptions) -> Comparison:
    """Compare two binary files by field number, with no schema."""

    def read(source: PathOrFile) -> tuple[list[bytes], bool]:
        """Return the bytes of each message in a file, and whether the file is a stream."""
        with open_input(source, options) as input:
            binary = binary_input(input, well_formed)
            return [content for _, content in binary.messages()], binary.is_stream

    (before, was_stream), (after, is_stream) = read(old), read(new)
    if was_stream or is_stream:
        changes = diff_raw_records(before, after)
    else:
        changes = diff_raw(before[0], after[0])
    return Comparison(changes, changes)
