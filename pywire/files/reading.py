"""Reading the messages of a file: `load`, `guess_type`, and the steps that the commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from pywire.errors import (
    Advice,
    DecodeError,
    ParseError,
    PywireError,
    UnknownFieldsError,
    WrongFileError,
)
from pywire.files.diagnosis import sniffing
from pywire.files.diagnosis.evidence import Evidence
from pywire.files.diagnosis.guessing import (
    better_types,
    guess_document,
    guess_records,
    joined_type_names,
)
from pywire.files.diagnosis.refusals import (
    refuse_header,
    refuse_other_content,
    refuse_unless_binary,
)
from pywire.files.document import Document, reader_for_format
from pywire.files.errors import DROP_FRAMING, DamagedRecordError, UnguessedTypeError, errors_in_file
from pywire.files.framing.records import OnDamage, Record, read_records
from pywire.files.inputs import Input, open_input
from pywire.files.kinds import FileFormat, Format, Framing
from pywire.files.options import ReadOptions, selecting
from pywire.files.paths import PathOrFile
from pywire.files.raw_bytes.chunks import CHUNK, look_ahead
from pywire.files.type_names import file_types, find_class
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.model.selection import keep_only
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE

M = TypeVar("M", bound=Message)

_SAMPLED_RECORDS = 20


def load(
    cls: type[M],
    path: PathOrFile,
    *,
    only: Iterable[str] | None = None,
    format: FileFormat | None = None,
    skip_bytes: int = 0,
    force: bool = False,
    ignore_unknown: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Return the message in a path, an open file or a SavedModel folder.

    The file's name or content tells the format. Content that does not fit `cls`, or that seems to
    be something else, raises `DecodeError`. With `force`, such content is read as `decode` would
    read it. With `only`, just the fields at those paths are read, and the rest of an uncompressed
    binary file is not even held in memory.
    """
    schema_of(cls)
    options = ReadOptions(
        format=format,
        skip_bytes=skip_bytes,
        force=force,
        ignore_unknown=ignore_unknown,
        registry=registry,
        max_depth=max_depth,
        max_size=max_size,
        select=selecting(only),
    )
    options.selection(cls)  # Report a bad path in `only` here, without the file's name.
    try:
        with open_input(path, options) as input:
            message: M = read_one(input, cls)
    except PywireError as error:
        # `load` has no `framing` keyword, so advice to pass one must say where to pass it.
        for index, advice in enumerate(error.advice):
            if framing := advice.options.get("framing"):
                ways = f"read_stream(..., {{}}) or `pywire convert --framing {framing}`"
                error.advice[index] = Advice(f"read it with {ways}", framing=framing)
        raise
    return message


def guess_type(
    path: PathOrFile,
    registry: Types | None = None,
    *,
    format: FileFormat | None = None,
    framing: Framing | None = None,
    skip_bytes: int = 0,
) -> type[Any]:
    """Return the message class that best fits a file, as `pywire convert` would guess it.

    The file may hold one message or a stream. The candidates are the messages of `registry`, or
    else pywire's TensorFlow classes that are commonly saved as files, such as `GraphDef`. If no
    type fits, or several fit equally well, this raises a `DecodeError` that names the choices.

    An open file that can seek is left at the position where it was.
    """
    options = ReadOptions(format, framing, skip_bytes, registry=registry)
    try:
        with _rewinding(path), open_input(path, options) as input:
            cls = typed_input(input, None).cls
            if cls is Message:
                raise UnguessedTypeError("it is empty, so no type stands out")
    except PywireError as error:
        own_keywords = {"format", "framing", "skip_bytes"}
        error.advice = [advice for advice in error.advice if advice.options.keys() <= own_keywords]
        raise
    return cls


@contextmanager
def _rewinding(file: Any) -> Iterator[None]:
    """After the block, put an open file back at its present position, if it can seek."""
    position = file.tell() if hasattr(file, "seekable") and file.seekable() else None
    try:
        yield
    finally:
        if position is not None:
            file.seek(position)


class TypedInput(NamedTuple):
    """The records of an input, with their type. A file of one message has a single record."""

    name: str
    cls: type[Message]
    """`Message` if the input has no records to guess from, or is read with no schema."""
    format: Format
    is_stream: bool
    records: Iterator[Record]
    read: Callable[[bytes], Any]
    """Turns the content of one record into a message."""
    on_damage: OnDamage | None = None

    def messages(self) -> Iterator[tuple[Record, Any]]:
        """Yield each record with its message. A damaged record raises, or goes to `on_damage`."""
        with self.placing_errors():
            yield from read_records(self.read, self.records, self.on_damage)

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Add the file's name to an error in the block, and advice on skipping a damaged record.

        If the input is not a stream, the error's record number is removed.
        """
        try:
            with errors_in_file(self.name):
                yield
        except PywireError as error:
            if not self.is_stream:
                error.record = None
            if type(error) is DamagedRecordError and not error.advice:
                error.advise(Advice("pass {} to keep the other records", skip_damaged=True))
            raise


def read_one(input: Input, cls: type[Message] | None) -> Any:
    """Return the single message of an input.

    If `cls` is `None`, the type comes from a `# proto-message:` comment, or else is guessed.
    """
    with errors_in_file(input.name):
        document = input.document
    with errors_in_file(input.name, input.options.skip_bytes):
        known = cls or _declared_type(document)
        cls = known or guess_document(document)
        document.settle_on(cls)
        message = _read_document(document, cls)
        if not document.is_binary and (selection := input.options.selection(cls)):
            keep_only(message, selection)
        if document.data and document.attempt(cls).format == "binary":
            input.refuse_text_mode()
    if not known and input.options.on_guess:
        input.options.on_guess(input.name, cls)
    return message


def typed_input(input: Input, cls: type[Message] | None) -> TypedInput:
    """Return the records of an input, whether it holds one message or a stream.

    If `cls` is `None`, the type comes from a `# proto-message:` comment, or else is guessed.
    """
    with errors_in_file(input.name):
        if not input.is_stream:
            message, document = read_one(input, cls), input.document
            format = document.attempt(type(message)).format
            records = iter([Record(0, 0, document.data)])
            return TypedInput(input.name, type(message), format, False, records, lambda _: message)
        sample_size = 1 if cls else CHUNK  # To guess a type takes more than the first record.
        first, records = look_ahead(input.records(cls or Message), sample_size, _sample_weight)
        if not (cls or first):
            next(records, None)  # If the first frame is damaged, say so, and do not call it empty.
        chosen = cls or _type_of_records(input, first)
    options = input.options
    read_message = reader_for_format(chosen, input.format, options, options.selection(chosen))

    def read(content: bytes) -> Message:
        try:
            return read_message(content)
        except (DecodeError, ParseError) as error:
            if content is first[0].content:
                _explain_first_record(error, input.record_document(content), chosen)
            raise

    return TypedInput(input.name, chosen, input.format, True, records, read, input.on_damage)


def binary_input(input: Input, read: Callable[[bytes], Any] = bytes) -> TypedInput:
    """Return the records of an input that must be binary and is read with no schema.

    `read` will be called on the bytes of each record.
    """
    with errors_in_file(input.name):
        if input.framing:
            records = input.records(Message)
            return TypedInput(input.name, Message, "binary", True, records, read, input.on_damage)
        input.refuse_text_mode()
        if not input.options.force:
            refuse_unless_binary(input.document)
    record = Record(0, input.options.skip_bytes, input.document.data)
    return TypedInput(input.name, Message, "binary", False, iter([record]), read)


def with_guessed_type(input: Input, binary: TypedInput) -> TypedInput:
    """Return `binary`, a result of `binary_input`, with the class that fits its records best."""
    if not binary.is_stream:
        return binary._replace(cls=type(read_one(input, None)))
    first, records = look_ahead(binary.records, CHUNK, _sample_weight)
    return binary._replace(cls=_type_of_records(input, first), records=records)


def advise_fuller_type(
    error: UnknownFieldsError, content: bytes, cls: type[Message], options: ReadOptions
) -> None:
    """If another type has the fields that `cls` lacks, make `error` advise reading as that type.

    That replaces the usual advice, which is to drop the unknown fields.
    """
    if error.path:
        return
    better = better_types(Document(content, "", None, options), cls)
    if len(better) == 1:
        is_bundled = better[0] in file_types()
        name = better[0].__name__ if is_bundled else full_name(better[0])
        error.add_remark(f"it fits {joined_type_names(better)}")
        error.advice = [Advice("pass {} to keep all its fields", cls=name)]


def _read_document(document: Document, cls: type[Message]) -> Message:
    """Return the message, or raise an error that says what the file seems to be instead."""
    attempt = document.attempt(cls)
    try:
        if not document.options.force and _is_in_doubt(document, cls):
            if attempt.format == "binary":
                evidence = document.evidence(cls)
            else:
                evidence = Evidence(fault=attempt.fault)
            refuse_other_content(document, cls, evidence)
        if attempt.fault:
            raise attempt.fault
    except (DecodeError, ParseError) as error:
        if not isinstance(error, WrongFileError):
            _name_better_types(error, document, cls)
        raise
    message: Message = attempt.message
    return message


def _is_in_doubt(document: Document, cls: type[Message]) -> bool:
    """Whether the file must be checked for being something other than a `cls`.

    The check is skipped only for binary that decoded with no error, has no unknown field at the top
    level, and is not printable.
    """
    format, message, fault = document.attempt(cls)
    # A selection skips unknown fields, so the message does not show whether there were any.
    if fault or format != "binary" or document.options.select:
        return True
    return bool(message.unknown_fields) or sniffing.is_printable(document.data)


def _explain_first_record(error: PywireError, first_record: Document, cls: type[Message]) -> None:
    """Try to explain why the first record of a stream could not be read as `cls`.

    If the record starts with a known header, such as Kafka's, raise an error that says so.
    Otherwise, if other types fit the record better, add their names to `error`.
    """
    if first_record.is_binary and not first_record.options.skip_bytes:
        refuse_header(first_record.data)
    _name_better_types(error, first_record, cls)


def _name_better_types(error: PywireError, document: Document, cls: type[Message]) -> None:
    if better := better_types(document, cls):
        error.add_remark(f"it fits {joined_type_names(better)}")


def _declared_type(document: Document) -> type[Message] | None:
    """The class that a text file's `# proto-message:` header names."""
    name = sniffing.declared_type(document.data) if "text" in document.formats else None
    return find_class(name, document.options.registry) if name else None


def _type_of_records(input: Input, first: list[Record]) -> type[Message]:
    """Return the type that the first records declare or fit, or `Message` if there are none."""
    if not first:
        return Message
    documents = [input.record_document(record.content) for record in first]
    if cls := _declared_type(documents[0]):
        return cls
    try:
        cls = guess_records(documents)
    except PywireError as error:
        if input.framing and not input.options.skip_bytes:
            refuse_header(first[0].content)
        if isinstance(error, UnguessedTypeError) and input.framing not in (None, "tfrecord"):
            error.advise(DROP_FRAMING)
        raise
    if input.options.on_guess:
        input.options.on_guess(input.name, cls)
    return cls


def _sample_weight(record: Record) -> int:
    """Return how many bytes a record counts for in the sample from which a type is guessed.

    A small record counts for more than its size, so that the sample has at most 20 records.
    """
    return max(len(record.content), CHUNK // _SAMPLED_RECORDS + 1)
