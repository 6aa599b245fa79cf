"""Reads and writes Parquet for `convert`. No other part of `convert` needs the `tables` extra."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

from pywire.errors import Advice, EncodeError, PywireError, UnknownFieldsError, shown
from pywire.files.document import read_message, reader_for_format
from pywire.files.errors import UnguessedTypeError, errors_in_file, schema_advice
from pywire.files.framing.records import Record
from pywire.files.kinds import PARQUET, kind_of_name
from pywire.files.options import ReadOptions
from pywire.files.outputs import opened_output, output_kind, require_kind
from pywire.files.paths import PathOrFile, name_of
from pywire.files.reading import TypedInput, advise_fuller_type
from pywire.files.type_names import find_class
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.schemas.tensorflow import Example
from pywire.tables.batches import Batch
from pywire.tables.columns import ColumnOptions
from pywire.tables.inputs import binary_runs
from pywire.tables.parquet.notes import Notes
from pywire.tables.parquet.reader import ParquetRows, recorded_options
from pywire.tables.parquet.writer import write_parquet
from pywire.tables.streams import converted, parquet_decoder
from pywire.tables.writer import Encoder
from pywire.tensorflow.examples.columns import FEATURE_LISTS, FoundFeatures, holds_features
from pywire.tensorflow.examples.spooling import spooled
from pywire.tensorflow.examples.writer import encoded_examples, inferred_kind

T = TypeVar("T")


def read_rows(
    name: str,
    cls: type[Message] | None,
    target: PathOrFile,
    options: ReadOptions,
    partial: bool,
    earlier_kinds: dict[str, str],
) -> TypedInput:
    """Open the Parquet file `name` as a stream, with one binary record for each row.

    If the message type is not known and `target` is a file of records, such as a TFRecord file, the
    rows become TensorFlow Examples.

    `earlier_kinds` maps each feature of an Example to its kind (integers, floats or bytes) in the
    files that were read before this one. The features of this file are added to it.
    """
    with errors_in_file(name):
        rows = ParquetRows(name)
        type_name = rows.notes.type_name
        if cls or type_name:
            cls = cls or find_class(type_name, options.registry)
        elif output_kind(target).framing and not options.registry:
            cls = Example
            if options.on_guess:
                options.on_guess(name, cls)
        else:
            error = UnguessedTypeError("the file does not say what its rows are")
            raise error.advise(schema_advice(options.registry))
        if cls is Example and holds_features(rows.schema):
            _refuse_changed_kinds(rows.schema, earlier_kinds)
            contents = encoded_examples(rows.batches({}))
        else:
            selection = options.selection(cls)
            only = {field.attribute for field in selection.fields} if selection else None
            contents = rows.records(schema_of(cls), Encoder(partial, options.ignore_unknown), only)
    records = (Record(number, 0, content) for number, content in enumerate(contents))
    read = reader_for_format(cls, "binary", replace(options, force=True), options.selection(cls))
    return TypedInput(name, cls, "binary", True, records, read)


def _refuse_changed_kinds(schema: Any, earlier_kinds: dict[str, str]) -> None:
    """Raise if a column holds another kind of value than it did in an earlier file.

    For example, pandas writes a column of integers as floats if any row lacks a value. The same
    column can then hold integers in one file and floats in the next.
    """
    for column in schema:
        if kind := inferred_kind(column.type):
            earlier = earlier_kinds.setdefault(column.name, kind)
            if kind != earlier:
                both = f"{kind} here but {earlier} in an earlier file"
                raise EncodeError(f"the column {shown(column.name)} holds {both}; give it one type")


def write_rows(
    inputs: Iterator[TypedInput],
    target: PathOrFile,
    options: ReadOptions,
    drop_unknown: bool,
    *,
    time_unit: str | None = None,
    enum_names: bool | None = None,
    squeeze: bool = False,
) -> None:
    """Write the Parquet file `target`, with one row for each record of the inputs.

    If the first input is Parquet too, `time_unit` and `enum_names` default to the values that it
    was written with.
    """
    require_kind(target, PARQUET)
    first = next((typed for typed in inputs if typed.cls is not Message), None)
    if not first:
        error = UnguessedTypeError("the input is empty, so its columns are unknown")
        raise error.advise(schema_advice(options.registry))
    cls = first.cls
    if squeeze and cls is not Example:
        raise PywireError(f"only Examples have features to squeeze, and this is {full_name(cls)}")
    is_parquet = kind_of_name(first.name) is PARQUET and not options.format
    defaults = recorded_options(first.name) if is_parquet else ColumnOptions()
    column_options = defaults.with_overrides(time_unit, enum_names)
    notes = Notes(full_name(cls), column_options)

    def read(content: bytes) -> Message:
        return read_message(cls, content, "binary", options)

    def batches(decode: Callable[[Batch], T]) -> Iterator[T]:
        """Yield `decode(batch)` for each batch of records. Add advice to an unknown-field error."""

        def advising(batch: Batch) -> T:
            try:
                return decode(batch)
            except UnknownFieldsError as error:
                if cls is Example and not error.path and error.number == FEATURE_LISTS:
                    error.advice = [Advice("for SequenceExamples, pass {}", cls="SequenceExample")]
                advise_fuller_type(error, batch.records()[error.record or 0], cls, options)
                raise

        for typed in chain([first], inputs):
            with typed.placing_errors():
                yield from converted(binary_runs(typed, options), advising)

    with opened_output(target) as file:
        if cls is Example:
            features = FoundFeatures(drop_unknown, read)
            folder = os.path.dirname(os.path.abspath(name_of(target)))
            with spooled(batches(features.decode), features, folder, squeeze) as table:
                write_parquet(table, table.schema, notes, file)
        else:
            decoder = parquet_decoder(
                cls, column_options, drop_unknown, options.max_depth, read, options.selection(cls)
            )
            write_parquet(batches(decoder.decode), decoder.arrow_schema, notes, file)
