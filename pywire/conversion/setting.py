"""`pywire set`: changes values in a file, and keeps the rest as far as the format allows."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable
from itertools import product

from pywire.binary.writer import encode
from pywire.errors import Advice, EncodeError, ParseError, PywireError, WrongFileError, shown
from pywire.files.document import read_message
from pywire.files.errors import errors_in_file
from pywire.files.inputs import open_input
from pywire.files.kinds import (
    BINARY,
    JSON_LINES,
    FileFormat,
    Format,
    compression_of_name,
    split_format,
)
from pywire.files.options import ReadOptions
from pywire.files.outputs import protobuf_kind, refuse_terminal, write_chunks, wrong_name
from pywire.files.paths import PathOrFile, is_same_file, model_file, model_file_to_write
from pywire.files.raw_bytes.compression import deflated
from pywire.files.reading import read_one
from pywire.files.writing import WriteOptions, write_in_format, write_message
from pywire.model.message import Message
from pywire.model.path_access import assign, resolve_indexes
from pywire.model.paths import parse_path, split_path
from pywire.protojson.editing import edit_json
from pywire.source import source_text
from pywire.text.editing import edit_text
from pywire.text.outline import comments_in
from pywire.text.values import value_from_text
from pywire.text.writer import to_text

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


def set_in_file(
    source: PathOrFile,
    assignments: Iterable[str],
    target: PathOrFile,
    cls: type[Message] | None,
    options: ReadOptions,
) -> None:
    """Apply each `PATH=VALUE` to the message in a file, and write the result to `target`.

    `target` may be the file itself. After any error, nothing has been written.
    """
    with open_input(source, options) as input:
        if input.framing:
            raise WrongFileError("this is a stream of records, and set changes only one message")
        message = read_one(input, cls)
        data, read_as = input.document.data, input.document.attempt(type(message)).format
    target = model_file_to_write(target, type(message), None)
    is_in_place = is_same_file(model_file(source), target)
    format = input.pasted or read_as
    if not is_in_place:
        format = _output_format(target, format)
    if is_in_place and options.skip_bytes:
        raise PywireError("the header that was skipped would be lost; name another file with -o")
    was_complete = _unset_required_field(message) is None
    is_one_line = not is_in_place and protobuf_kind(target) is JSON_LINES
    keeps_text = format == read_as and format != "binary" and not is_one_line
    text = source_text(data, options.max_size) if keeps_text else None
    edited = _apply(message, assignments, text, read_as, options)
    if was_complete and (error := _unset_required_field(message)):
        raise error.advise(Advice("set it in the same command"))
    if text is not None and edited is not None:
        with errors_in_file(input.name):
            _check_edit(text, edited, message, read_as, options)
        content = _encoded_as(edited, text, data)
    else:
        writing = WriteOptions(partial=True, registry=options.registry, max_depth=options.max_depth)
        content = write_message(message, split_format(format)[0], writing, is_one_line)
    if format == "binary":
        refuse_terminal(target)
    # A file that was compressed, though its name does not say so, stays compressed.
    name_hides_compression = (
        is_in_place and not compression_of_name(input.name) and not input.pasted
    )
    if name_hides_compression and input.compression:
        write_chunks(deflated([content], input.compression), target)
    else:
        write_in_format([content], target, format)


def _output_format(target: PathOrFile, own: FileFormat) -> FileFormat:
    """Return the format that the name of `target` implies, or else `own`, the input's format."""
    kind = protobuf_kind(target)
    if kind.framing:
        raise wrong_name(target, "one message")
    return "binary" if kind is BINARY else kind.format or own


def _apply(
    message: Message,
    assignments: Iterable[str],
    text: str | None,
    format: Format,
    options: ReadOptions,
) -> str | None:
    """Apply the assignments to `message`. If `text` is given, return it with the same changes."""
    cls = type(message)
    registry = options.registry or cls.__schema__.registry
    for assignment in assignments:
        rest = split_path(assignment)[1]
        if not rest.lstrip().startswith("="):
            if "=" in rest:
                # The path must be malformed. This raises an error that says how.
                parse_path(cls, assignment.rpartition("=")[0])
            raise PywireError(f"expected PATH=VALUE, found {shown(assignment)}")
        path = assignment.removesuffix(rest)
        steps = resolve_indexes(message, parse_path(cls, path))
        outer = steps[-2].field if len(steps) > 1 else None
        owner = outer.type if outer else cls
        value_text = rest.lstrip().removeprefix("=")
        try:
            value, written = value_from_text(owner, steps[-1], value_text, registry)
        except ParseError as error:
            raise EncodeError(error.reason, path).advise(*error.advice) from None
        assign(message, steps, value)
        if text is not None and format == "json":
            text = edit_json(text, message, steps, registry)
        elif text is not None:
            text = edit_text(text, cls, steps, value, written, registry)
    return text


def _check_edit(
    before: str, after: str, message: Message, format: Format, options: ReadOptions
) -> None:
    """Raise unless the new text reads as the changed message, and has all the old comments."""
    try:
        is_right = read_message(type(message), after.encode(), format, options) == message
    except ParseError:
        to_text(message, max_depth=options.max_depth)  # Raises if the edit nests too deeply.
        is_right = False
    if format == "text":
        lost_comments = Counter(comments_in(before)) - Counter(comments_in(after))
        is_right = is_right and not lost_comments
    if not is_right:
        raise PywireError(
            "this change cannot be made in the text as it is written. This can happen if the text "
            "names a field by its number, or writes an Any as [type URL] { ... }; set the whole "
            "message that contains the field instead"
        )


def _encoded_as(edited: str, text: str, data: bytes) -> bytes:
    """Encode `edited` with the same encoding and byte order mark as the original file.

    `data` is the original file's bytes, and `text` is its decoded text. If no encoding turns `text`
    into `data`, use UTF-8.
    """
    for encoding, mark in product(_ENCODINGS, ("", "\ufeff")):
        if (mark + text).encode(encoding) == data:
            return (mark + edited).encode(encoding)
    return edited.encode()


def _unset_required_field(message: Message) -> EncodeError | None:
    """Return the error for an unset required field, or `None` if the message is complete."""
    if message.__schema__.uses_required_fields:
        try:
            encode(message, max_depth=sys.maxsize)
        except EncodeError as error:
            return error
    return None
