"""Writing messages: `dump` for one, `write_stream` for many, and `frame` for a single record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pywire
from pywire.errors import EncodeError, shown
from pywire.files.framing.binary_records import frame_payload
from pywire.files.kinds import (
    JSON_LINES,
    FileFormat,
    Format,
    Framing,
    checked_framing,
    split_format,
)
from pywire.files.outputs import implied_format, protobuf_kind, write_chunks, wrong_name
from pywire.files.paths import PathOrFile, model_file_to_write, name_of
from pywire.files.raw_bytes.pasted import write_pasted
from pywire.files.saved_models import refuse_incomplete_folder, removing_stale_fingerprint
from pywire.model.message import Message
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH


@dataclass(frozen=True)
class WriteOptions:
    """The keywords of `encode`, `to_text` and `to_json`. By default, no field is dropped."""

    deterministic: bool = False
    partial: bool = False
    drop_unknown: bool = False
    utf8: bool = False
    include_defaults: bool = False
    proto_names: bool = False
    enum_numbers: bool = False
    registry: Types | None = None
    max_depth: int = MAX_DEPTH


def dump(
    message: Message,
    path: PathOrFile,
    *,
    format: FileFormat | None = None,
    deterministic: bool = False,
    partial: bool = False,
    drop_unknown: bool = False,
    utf8: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
) -> None:
    """Write `message` to a path, an open file or a SavedModel folder. The message is not changed.

    The default format is the one that the file's name implies. If the name implies none, an
    existing file keeps its format, and a new file is binary.
    """
    target = model_file_to_write(path, type(message), format)
    kind = protobuf_kind(target)
    if kind.framing and not format:
        raise EncodeError("a file of this name holds records; write it with write_stream")
    format = format or implied_format(target) or "binary"
    options = WriteOptions(
        deterministic, partial, drop_unknown, utf8, registry=registry, max_depth=max_depth
    )
    data = write_message(message, split_format(format)[0], options, one_line=kind is JSON_LINES)
    refuse_incomplete_folder(message, path)
    write_in_format([data], target, format)


def write_stream(
    messages: Iterable[Message | bytes],
    path_or_file: PathOrFile,
    framing: Framing | None = None,
    *,
    deterministic: bool = False,
    partial: bool = False,
) -> None:
    """Write messages as the records of a binary stream. A path such as `a.gz` is compressed.

    An item of type `bytes` is taken to be a message that is already encoded.
    """
    if isinstance(messages, (str, bytes)) or not isinstance(messages, Iterable):
        raise EncodeError(f"expected several messages, as in a list, found {shown(messages)}")
    checked = stream_framing(path_or_file, framing)

    def frames() -> Iterator[bytes]:
        for number, message in enumerate(messages):
            try:
                yield frame(message, checked, deterministic=deterministic, partial=partial)
            except EncodeError as error:
                error.record = number
                raise

    write_chunks(frames(), path_or_file)


def frame(
    message: Message | bytes,
    framing: Framing,
    *,
    deterministic: bool = False,
    partial: bool = False,
) -> bytes:
    """Return the bytes of one record, as `write_stream` writes it.

    A `message` of type `bytes` is taken to be already encoded.
    """
    checked_framing(framing)
    if isinstance(message, (bytes, bytearray, memoryview)):
        return frame_payload(bytes(message), framing)
    payload = pywire.encode(message, deterministic=deterministic, partial=partial)
    return frame_payload(payload, framing)


def stream_framing(target: PathOrFile, framing: Framing | None) -> Framing:
    """Return the framing in which to write a binary stream: `framing`, or the one the name implies.

    This raises if the name of `target` implies another format or another framing.
    """
    name_of(target)  # It refuses a file in text mode.
    kind = protobuf_kind(target)
    if kind.format:
        raise EncodeError(
            f"a stream is written in binary, but a file of this name holds {kind.format}; "
            "choose another name, or convert the stream with pywire.convert"
        )
    framing = checked_framing(framing or kind.framing)
    if kind.framing not in (None, framing):
        raise wrong_name(target, f"{framing} records")
    return framing


def write_message(
    message: Message, format: Format, options: WriteOptions, one_line: bool = False
) -> bytes:
    """Return the bytes of a message in `format`. With `one_line`, JSON is not indented."""
    depth = options.max_depth
    if format == "text":
        text = pywire.to_text(
            message,
            utf8=options.utf8,
            drop_unknown=options.drop_unknown,
            registry=options.registry,
            max_depth=depth,
        )
        return text.encode()
    if format == "json":
        text = pywire.to_json(
            message,
            indent=None if one_line else 2,
            utf8=options.utf8,
            include_defaults=options.include_defaults,
            proto_names=options.proto_names,
            enum_numbers=options.enum_numbers,
            drop_unknown=options.drop_unknown,
            registry=options.registry,
            max_depth=depth,
        )
        return text.encode() + b"\n"
    if options.drop_unknown:  # Work on a copy. Encoding and decoding keeps the order of the fields.
        data = pywire.encode(message, partial=True, max_depth=depth)
        message = pywire.decode(type(message), data, max_depth=depth)
        pywire.drop_unknown(message)
    return pywire.encode(
        message, deterministic=options.deterministic, partial=options.partial, max_depth=depth
    )


def write_in_format(
    chunks: Iterable[bytes], target: PathOrFile, format: FileFormat, flush: bool = False
) -> None:
    """Write `chunks` to `target`. For hex, base64 or escaped, they are binary and are converted.

    For any other `format`, the chunks must be in that format already.
    """
    if pasted := split_format(format)[1]:
        chunks = write_pasted(chunks, pasted)
    with removing_stale_fingerprint(target):
        write_chunks(chunks, target, is_text=format != "binary", flush=flush)
