"""Reads TFRecord files of Examples as one table, or as batches of a fixed size."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from numbers import Integral

from pywire.errors import Advice, EncodeError, PywireError, WrongFileError, shown
from pywire.extras import needs_extra
from pywire.files.framing.records import Run
from pywire.files.kinds import PARQUET, kind_of_name
from pywire.files.streams import stream_runs
from pywire.tables import values
from pywire.tables.streams import Paths, file_names, read_files
from pywire.tensorflow.examples.columns import DeclaredFeatures, FoundFeatures
from pywire.tensorflow.examples.features import FeaturesArgument, declared_features, fixed_lists
from pywire.wire import MAX_SIZE

with needs_extra("tables"):
    import pyarrow as pa


def read_examples(
    paths: Paths,
    features: FeaturesArgument | None = None,
    *,
    drop_unknown: bool = False,
    max_size: int = MAX_SIZE,
) -> pa.Table:
    """Read the Examples in a TFRecord file, a list of files or a glob into a table.

    By default each feature is a column of lists, in the order of first appearance. If `features` is
    given, only those features are read, each with a kind and optionally a shape:

        {"label": "int64", "pixels": ("float32", [16]), "words": ("string", [None])}

    A missing feature is null.
    """
    columns = _columns(features, drop_unknown)
    parts = list(_parts(paths, columns, max_size))
    schema = columns.arrow_schema
    return pa.Table.from_batches([columns.completed(part, schema) for part in parts], schema)


def iter_examples(
    paths: Paths,
    batch_size: int = 1024,
    features: FeaturesArgument | None = None,
    *,
    drop_unknown: bool = False,
    max_size: int = MAX_SIZE,
) -> Iterator[pa.RecordBatch]:
    """Read Examples as `read_examples` does, but in batches of `batch_size` rows.

    Only the last batch may be shorter. Memory use does not grow with the size of the files. With no
    `features`, a batch has a column for each feature that has been seen so far.
    """
    if not isinstance(batch_size, Integral) or isinstance(batch_size, bool) or batch_size < 1:
        raise PywireError(f"expected a batch_size from 1 up, found {shown(batch_size)}")
    columns = _columns(features, drop_unknown)
    return _resized(_parts(paths, columns, max_size), columns, int(batch_size))


def _columns(
    features: FeaturesArgument | None, drop_unknown: bool
) -> FoundFeatures | DeclaredFeatures:
    if features is None:
        return FoundFeatures(drop_unknown)
    return DeclaredFeatures(declared_features(features), drop_unknown)


def _parts(
    paths: Paths, columns: FoundFeatures | DeclaredFeatures, max_size: int
) -> Iterator[pa.RecordBatch]:
    """Decode the files into batches of whatever size is quickest to decode."""

    def runs(name: str) -> Iterable[Run]:
        if kind_of_name(name) is PARQUET:
            raise WrongFileError(
                "expected a TFRecord file; pyarrow.parquet.read_table reads Parquet"
            )
        return stream_runs(name, "tfrecord", max_size, progress=True)

    return read_files(file_names(paths), runs, columns.decode)


def _resized(
    parts: Iterable[pa.RecordBatch], columns: FoundFeatures | DeclaredFeatures, size: int
) -> Iterator[pa.RecordBatch]:
    """Cut and join `parts` into batches of `size` rows. Only joining copies any data."""
    pieces: list[pa.RecordBatch] = []
    missing = size
    for part in parts:
        schema, start = columns.arrow_schema, 0
        while part.num_rows - start >= missing:
            pieces.append(part.slice(start, missing))
            yield _joined([columns.completed(piece, schema) for piece in pieces])
            pieces, start, missing = [], start + missing, size
        if start < part.num_rows:
            pieces.append(part.slice(start))
            missing -= part.num_rows - start
    if pieces:
        yield _joined([columns.completed(piece, schema) for piece in pieces])


def _joined(pieces: list[pa.RecordBatch]) -> pa.RecordBatch:
    if len(pieces) == 1:
        return _with_own_values(pieces[0])
    try:
        return pa.concat_batches(pieces)
    except pa.ArrowInvalid:
        error = EncodeError("one column of a batch holds at most 2 GiB, and this one needs more")
        raise error.advise(Advice("pass a smaller {}", batch_size=None)) from None


def _with_own_values(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Make `.values` of each fixed-size list column hold only the values of this batch.

    After slicing, Arrow's `.values` would still return the values of the whole original array.
    """
    for index, type in enumerate(batch.schema.types):
        if pa.types.is_fixed_size_list(type):
            lists = elements = batch.column(index)
            while pa.types.is_fixed_size_list(elements.type):
                length = elements.type.list_size
                elements = elements.values.slice(elements.offset * length, len(elements) * length)
            column = fixed_lists(type, elements, values.present_in(lists))
            batch = batch.set_column(index, batch.schema.field(index), column)
    return batch
