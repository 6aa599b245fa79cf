"""Run `explain`, `disassemble` and `assemble` on files.

A file may be compressed, hold bytes pasted as text such as hex, or hold a stream of records.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from pywire.errors import Advice, DecodeError, PywireError, printable
from pywire.files.diagnosis import sniffing
from pywire.files.errors import errors_in_file
from pywire.files.framing.binary_records import is_tfrecord
from pywire.files.framing.records import Record
from pywire.files.inputs import open_input
from pywire.files.kinds import (
    HTML,
    PASTED_FORMATS,
    UNKNOWN,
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
    write_chunks,
    wrong_name,
)
from pywire.files.paths import PathOrFile, model_file, name_of, refuse_overwrite
from pywire.files.raw_bytes.chunks import Chunks, slices
from pywire.files.raw_bytes.compression import GZIP_MAGIC, has_zlib_header, inflates
from pywire.files.raw_bytes.sources import decode_pasted_text, decompressed, open_chunks
from pywire.files.reading import binary_input, with_guessed_type
from pywire.files.streams import records_of, split_runs
from pywire.files.writing import write_in_format
from pywire.lab.assembler import assemble
from pywire.lab.disassembler import disassembled_lines, disassembled_stream
from pywire.lab.explaining.inputs import open_explain_input
from pywire.lab.explaining.page.html import make_page
from pywire.lab.explaining.selection import FieldSelection
from pywire.lab.explaining.text import TextOptions, text_lines
from pywire.model.message import Message
from pywire.wire import MAX_SIZE


def explain_file(
    source: PathOrFile | bytes,
    cls: type[Message] | None,
    options: ReadOptions,
    raw: bool,
    selection: FieldSelection,
    text_options: TextOptions,
) -> Iterator[str]:
    """Yield the lines of `explain` for each record. A fault is raised after its lines."""
    with open_explain_input(source, cls, options, raw) as input:
        yield from text_lines(input, selection, text_options, options.on_damage or _raise)


def write_page(
    source: PathOrFile | bytes,
    cls: type[Message] | None,
    options: ReadOptions,
    raw: bool,
    selection: FieldSelection,
    full: bool,
    target: PathOrFile,
) -> str:
    """Write the HTML page of `explain` to `target`.

    If the input is too large for a page, return a sentence that says where the page stops.
    Otherwise return an empty string.

    A fault is raised after the page that shows it has been written.
    """
    if not isinstance(source, bytes):
        refuse_overwrite(target, source)
    if output_kind(target) not in (HTML, UNKNOWN):
        raise wrong_name(target, "a page")
    with open_explain_input(source, cls, options, raw) as input:
        page = make_page(input, selection, full)
    write_chunks([page.html.encode()], target, is_text=True)
    for fault in page.faults:
        (options.on_damage or _raise)(fault)
    return page.left_out


def disassemble_file(
    source: PathOrFile, cls: type[Message] | None, options: ReadOptions
) -> tuple[Iterator[str], PastedFormat | None]:
    """Return a file's bytes as lines of Protoscope, a text notation for protobuf bytes.

    The second result is a format such as "hex" if the caller gave no format and the file seems to
    hold bytes written out as text in that format. Otherwise the second result is `None`.

    The lines must assemble back to the same bytes. So a gzip file is decompressed only if the
    caller gave `options.framing`, which says how to split the content into records.
    """
    source = model_file(source)
    name = name_of(source)
    with errors_in_file(name), open_chunks(source) as chunks:
        pasted = split_format(options.format)[1] if options.format else None
        if pasted:
            chunks = decode_pasted_text(chunks, pasted, options.max_size)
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
    with errors_in_file(name), open_chunks(source) as chunks:
        text = decompressed(chunks, name).whole(MAX_SIZE)
        if not (text.strip() or format):
            refuse_emptying(target, source, Advice("pass {} to write an empty file", to="binary"))
        data = assemble(text)
    # Any file can be disassembled, so the assembled bytes may already be a zip or a gzip file. If
    # they are already the kind of file that the output's name asks for, write them unchanged.
    if compression_of_name(output):
        is_in_output_format = data.startswith(GZIP_MAGIC) or (
            has_zlib_header(data) and inflates(data, 0)
        )
    else:
        is_in_output_format = foreign_kind_of(data) is output_kind(target)
    if is_in_output_format and format in (None, "binary"):
        with opened_output(target) as file:
            file.write(data)
        return
    if protobuf_kind(target).framing and data and not (format or is_tfrecord(data)):
        raise wrong_name(target, "these bytes").advise(Advice("pass {}", to="binary"))
    format = format or implied_format(target) or "binary"
    if format in ("text", "json") and not sniffing.is_printable(data):
        error = PywireError(
            f"{printable(output)} is for text, but the assembled bytes are not text"
        )
        raise error.advise(Advice("pass {}", to="binary"))
    if format not in PASTED_FORMATS:
        format = "binary"
        refuse_terminal(target)
    write_in_format([data], target, format)


def _raise(fault: PywireError) -> None:
    raise fault


def _disassembled(
    data: bytes, name: str, cls: type[Message] | None, options: ReadOptions
) -> Iterator[str]:
    """Yield the lines of Protoscope for the bytes of a file.

    Damaged bytes are disassembled like any others. Damage is an error only if the caller named a
    framing and the bytes do not follow that framing.
    """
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
        yield from disassembled_stream(data, _undamaged_tfrecords(data), cls)
    else:
        yield from disassembled_lines(data[options.skip_bytes :], cls)


def _undamaged_tfrecords(data: bytes) -> Iterator[Record]:
    with suppress(DecodeError):
        runs = split_runs(Chunks(slices(data)), "tfrecord", len(data), lambda error: None)
        yield from records_of(runs)
