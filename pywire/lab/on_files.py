"""The lab's tools on files, which may be compressed, pasted or streams."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from pywire.errors import Advice, DecodeError, PywireError, printable
from pywire.files import sniffing
from pywire.files.chunks import Chunks, slices
from pywire.files.compression import GZIP_MAGIC, has_zlib_header, inflates
from pywire.files.errors import blaming
from pywire.files.framing import is_tfrecord
from pywire.files.inputs import open_input
from pywire.files.kinds import (
    PASTED_FORMATS,
    FileFormat,
    PastedFormat,
    compression_of_name,
    foreign_kind_of,
    split_format,
)
from pywire.files.options import ReadOptions
from pywire.files.outputs import (
    implied_format,
    opened_output,
    output_kind,
    protobuf_kind,
    refuse_emptying,
    refuse_terminal,
    wrong_name,
)
from pywire.files.paths import PathOrFile, model_file, name_of, refuse_overwrite
from pywire.files.reading import binary_input, with_guessed_type
from pywire.files.records import Record, place_in_stream
from pywire.files.sources import decompressed, opened, unpasted
from pywire.files.streams import records_of, split_runs
from pywire.files.writing import write_in_format
from pywire.lab.assembler import assemble
from pywire.lab.disassembler import disassembled_lines, disassembled_stream
from pywire.lab.explanation import Explanation, Paint
from pywire.lab.inference.schema import Sample
from pywire.model.message import Message
from pywire.wire import MAX_SIZE


def explain_file(
    source: PathOrFile,
    cls: type[Message] | None,
    options: ReadOptions,
    varints: bool,
    full: bool,
    paint: Paint,
) -> Iterator[str]:
    """The lines of `explain` for each record. A fault is raised after the lines that show it."""
    with open_input(source, options) as input:
        binary = binary_input(input)
        if options.registry and not cls:
            binary = with_guessed_type(input, binary)
            cls = binary.cls
        with binary.blamed():
            for record in binary.records:
                if binary.is_stream:
                    size = f"{len(record.content)} bytes at offset {record.place}"
                    yield paint(f"# record {record.number}: {size}", "heading")
                lines = Explanation(record.content, cls, varints, full, paint)
                yield from lines
                if lines.fault:
                    place_in_stream(lines.fault, record)
                    if not binary.on_damage:
                        raise lines.fault
                    binary.on_damage(lines.fault)


def disassemble_file(
    source: PathOrFile, cls: type[Message] | None, options: ReadOptions
) -> tuple[Iterator[str], PastedFormat | None]:
    """The lines of Protoscope for a file, and the pasted format that it seems to be in, if any.

    The lines must assemble back to the same bytes. So a gzip file is decompressed only if a framing
    was given.
    """
    source = model_file(source)
    name = name_of(source)
    with blaming(name), opened(source) as chunks:
        if options.format and (pasted := split_format(options.format)[1]):
            chunks = unpasted(chunks, pasted, options.max_size)
        if options.framing:
            chunks = decompressed(chunks, name, options.framing)
        data = chunks.whole(options.max_size)
    paste = None if options.format else sniffing.pasted(data)
    lines = _disassembled(data, name, cls, replace(options, format="binary"))
    return lines, paste[0] if paste else None


def assemble_file(source: PathOrFile, target: PathOrFile, format: FileFormat | None) -> None:
    """Write the bytes that a file of Protoscope stands for."""
    refuse_overwrite(target, source)
    name, output = name_of(source), name_of(target)
    with blaming(name), opened(source) as chunks:
        text = decompressed(chunks, name).whole(MAX_SIZE)
        if not (text.strip() or format):
            refuse_emptying(target, source, Advice("pass {} if that is meant", to="binary"))
        data = assemble(text)
    # The Protoscope of any file, such as a zip or a gzip, assembles to the same kind of file.
    if compression_of_name(output):
        is_finished = data.startswith(GZIP_MAGIC) or (has_zlib_header(data) and inflates(data, 0))
    else:
        is_finished = foreign_kind_of(data) is output_kind(target)
    if is_finished and format in (None, "binary"):
        with opened_output(target) as file:
            file.write(data)
        return
    if protobuf_kind(target).framing and data and not (format or is_tfrecord(data)):
        raise wrong_name(target, "these bytes").advise(Advice("pass {}", to="binary"))
    format = format or implied_format(target) or "binary"
    if format in ("text", "json") and not sniffing.is_printable(data):
        error = PywireError(f"{printable(output)} is for text, but these bytes are not")
        raise error.advise(Advice("pass {}", to="binary"))
    if format not in PASTED_FORMATS:
        format = "binary"
        refuse_terminal(target)
    write_in_format([data], target, format)


def read_samples(sources: Iterable[PathOrFile], options: ReadOptions) -> list[Sample]:
    """The messages in some binary files, for `infer`."""
    samples = []
    for source in sources:
        with open_input(source, options) as input:
            binary = binary_input(input)
            for record, content in binary.messages():
                number = record.number if binary.is_stream else None
                samples.append(Sample(content, input.name, number))
    return samples


def _disassembled(
    data: bytes, name: str, cls: type[Message] | None, options: ReadOptions
) -> Iterator[str]:
    """Any bytes disassemble, so damage is an error only in a framing that was asked for."""
    file = io.BytesIO(data)
    file.name = name
    if options.registry and not cls:
        with open_input(file, replace(options, on_damage=lambda error: None)) as input:
            cls = with_guessed_type(input, binary_input(input)).cls
        file.seek(0)
    if options.framing:
        with open_input(file, options) as input:
            yield from disassembled_stream(data, binary_input(input).records, cls)
    elif is_tfrecord(data):
        yield from disassembled_stream(data, _sound_tfrecords(data), cls)
    else:
        yield from disassembled_lines(data[options.skip_bytes :], cls)


def _sound_tfrecords(data: bytes) -> Iterator[Record]:
    with suppress(DecodeError):
        runs = split_runs(Chunks(slices(data)), "tfrecord", len(data), lambda error: None)
        yield from records_of(runs)
