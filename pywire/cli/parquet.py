"""The two sides of `pywire convert` for Parquet. Only they need the `tables` extra."""

from __future__ import annotations

import os
from collections.abc import Iterator

from pywire.catalog import find_class
from pywire.cli.inputs import Inputs
from pywire.cli.table_inputs import encoded_records
from pywire.cli.terminal import binary_output, note
from pywire.detect.errors import Advice, UndetectedTypeError
from pywire.detect.source import Source
from pywire.files.framing import Run
from pywire.files.names import framing_of_name
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.schemas.tensorflow import Example
from pywire.tables.parquet import read_parquet, write_parquet
from pywire.tables.streams import converted, parquet_decoder
from pywire.tables.writer import encoded
from pywire.tensorflow.examples.reader import FeatureColumns, holds_features
from pywire.tensorflow.examples.writer import encoded_examples


def read_rows(inputs: Inputs, name: str, output: str) -> tuple[type[Message], Iterator[bytes]]:
    """The type of a Parquet file's rows, and the record of each."""
    type_name, rows = read_parquet(name)
    if inputs.cls or type_name:
        cls = inputs.cls or find_class(type_name, inputs.registry)
    elif framing_of_name(output) and not inputs.registry:
        cls = Example
        note(f"reading {name} as {full_name(cls)}")
    else:
        raise UndetectedTypeError("the file does not say what its rows are", [Advice("schema")])
    if cls is Example and holds_features(rows.schema):
        return cls, encoded_examples(rows)
    return cls, encoded(schema_of(cls), rows, inputs.arguments.partial)


def write_rows(inputs: Inputs, source: Source, output: str) -> None:
    """Write a row for each record of a stream, or for its one message."""
    cls, records, read = encoded_records(inputs, source)
    if cls is Message:
        raise UndetectedTypeError("it is empty, so its columns are unknown", [Advice("schema")])
    drop_unknown, max_depth = inputs.arguments.drop_unknown, inputs.reader.max_depth
    runs = map(Run.of, records)
    with binary_output(output) as file:
        if cls is Example:
            features = FeatureColumns(drop_unknown, read)
            folder = os.path.dirname(os.path.abspath(output))
            with features.spooled(converted(runs, features.decode), folder) as batches:
                write_parquet(batches, features.arrow_schema, full_name(cls), file)
        else:
            decoder = parquet_decoder(cls, drop_unknown, max_depth, read)
            batches = converted(runs, decoder.decode)
            write_parquet(batches, decoder.arrow_schema, full_name(cls), file)
