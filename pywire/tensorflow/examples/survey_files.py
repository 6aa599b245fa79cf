"""Opens files of Examples or SequenceExamples, and adds their records to a `Survey`."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from pywire.errors import PywireError, WrongFileError
from pywire.files.diagnosis.guessing import guess_records
from pywire.files.inputs import Input, open_input
from pywire.files.options import ReadOptions
from pywire.files.paths import PathOrFile
from pywire.files.raw_bytes.chunks import CHUNK, look_ahead
from pywire.files.raw_bytes.progress import with_progress
from pywire.files.reading import binary_input, typed_input
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.schemas.tensorflow import Example, SequenceExample
from pywire.tables.inputs import binary_runs
from pywire.tables.streams import converted
from pywire.tensorflow.examples.survey import Survey


def survey_files(files: list[PathOrFile], options: ReadOptions, drop_unknown: bool) -> Survey:
    """Count the features of all the records in these files, which must be binary streams."""
    survey = Survey()
    for file in with_progress(files):
        with open_input(file, options, progress=True) as input:
            if input.framing:
                _add_stream(survey, input, drop_unknown)
            elif input.head:  # An empty file is accepted as a stream with no records.
                if input.format == "binary":
                    binary_input(input)  # Raises a better error if it recognizes the file.
                raise WrongFileError("this is not a TFRecord file, nor a stream of binary records")
    return survey


def _add_stream(survey: Survey, input: Input, drop_unknown: bool) -> None:
    """Add a stream's records to `survey`. If they are not Examples, the error names their type."""
    typed = typed_input(input, SequenceExample)
    first, records = look_ahead(typed.records, CHUNK, lambda record: 1000 + len(record.content))
    runs = binary_runs(typed._replace(records=records), input.options)
    add_batch = partial(survey.add, drop_unknown=drop_unknown, read=typed.read)
    try:
        with typed.placing_errors():
            for _ in converted(runs, add_batch):
                pass
    except PywireError:
        cls: type[Message] = Example
        if first:
            with suppress(PywireError):
                cls = guess_records([input.record_document(record.content) for record in first])
        if cls in (Example, SequenceExample):
            raise
        raise WrongFileError(f"its records are of {full_name(cls)}, not Examples") from None
