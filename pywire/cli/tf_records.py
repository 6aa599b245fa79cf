"""`pywire tf records`."""

from __future__ import annotations

import argparse
from contextlib import suppress
from functools import partial

from pywire.catalog import candidates
from pywire.cli.inputs import Inputs, add_binary_options
from pywire.cli.table_inputs import encoded_records
from pywire.detect.source import Source
from pywire.detect.types import detect_records
from pywire.errors import PywireError, WrongFileError
from pywire.files.chunks import CHUNK, look_ahead
from pywire.files.framing import Run
from pywire.files.progress import counted
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.schemas.tensorflow import Example, SequenceExample
from pywire.tables.streams import converted, file_names
from pywire.tensorflow.examples.survey import Survey


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="a file, a glob, or - for standard input")
    add("--drop-unknown", action="store_true", help="leave out fields that an Example lacks")
    add_binary_options(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs, survey = Inputs(arguments), Survey()
    names = [n for name in arguments.files for n in ([name] if name == "-" else file_names(name))]
    for name in counted(names):
        with inputs.source(name, output="") as source:
            if source.framing:
                _count(inputs, source, survey)
            elif source.head:  # An empty shard has no frame to be known by.
                if source.format == "binary":
                    inputs.binary_records(source)  # It raises if it can tell what else this is.
                raise WrongFileError("this is not a TFRecord file, nor a stream of binary records")
    print(*survey.lines(), sep="\n")
    return int(arguments.status)


def _count(inputs: Inputs, source: Source, survey: Survey) -> None:
    _, records, read = encoded_records(inputs, source, SequenceExample)
    first, records = look_ahead(records, CHUNK, lambda record: 1000 + len(record.content))
    add = partial(survey.add, drop_unknown=inputs.arguments.drop_unknown, read=read)
    try:
        for _ in converted(map(Run.of, records), add):
            pass
    except PywireError:
        cls: type[Message] = Example
        with suppress(PywireError):
            documents = [source.record_document(record.content) for record in first]
            cls = detect_records(documents, candidates()) if documents else cls
        if cls in (Example, SequenceExample):
            raise
        raise WrongFileError(f"its records are of {full_name(cls)}, not Examples") from None
