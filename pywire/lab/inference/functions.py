"""`infer`, and reading its samples."""

from __future__ import annotations

import io
from collections.abc import Iterable
from typing import Any

from pywire.files.inputs import open_input
from pywire.files.kinds import FileFormat, Framing
from pywire.files.options import ReadOptions
from pywire.files.paths import PathOrFile, is_path_or_file
from pywire.files.reading import binary_input
from pywire.lab.dissection import as_bytes
from pywire.lab.inference.schema import Sample, infer_schema
from pywire.wire import MAX_SIZE, Buffer


def infer(
    samples: Iterable[Buffer | PathOrFile] | Buffer | PathOrFile,
    *,
    format: FileFormat | None = None,
    framing: Framing | None = None,
    skip_bytes: int = 0,
    force: bool = False,
    max_size: int = MAX_SIZE,
) -> str:
    """Guess a schema from sample messages of one type, and return it as `.proto` source.

    Each sample is bytes, a path or an open file. The top-level message is named `Root`.
    """
    options = ReadOptions(format, framing, skip_bytes, force, max_size=max_size)
    is_one = is_path_or_file(samples) or isinstance(samples, (bytes, bytearray, memoryview))
    sources: Any = [samples] if is_one or not isinstance(samples, Iterable) else samples
    return infer_schema(read_samples(sources, options)).source


def read_samples(sources: Iterable[Any], options: ReadOptions) -> list[Sample]:
    """Read the encoded messages from some binary files or bytes. A stream gives many samples."""
    samples = []
    for index, source in enumerate(sources):
        if not is_path_or_file(source):
            data = as_bytes(source)
            if not options.changes_bytes:
                samples.append(Sample(data, f"sample {index}"))
                continue
            source = io.BytesIO(data)
        with open_input(source, options) as input:
            binary = binary_input(input)
            for record, content in binary.messages():
                number = record.number if binary.is_stream else None
                samples.append(Sample(content, input.name or f"sample {index}", number))
    return samples
