"""Reading one message, in a known format or by trying each format that the content could have."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

import pywire
from pywire.binary.reader import Readers, read_root
from pywire.binary.scalar_readers import Read
from pywire.binary.selecting import SelectingReaders
from pywire.binary.strict import Misfit, strict_table
from pywire.errors import Advice, DecodeError, ParseError, UnknownNameError, WrongFileError
from pywire.files.diagnosis import sniffing
from pywire.files.diagnosis.evidence import Evidence, examine
from pywire.files.errors import USE_FORCE, MisfitError
from pywire.files.kinds import Format, kind_of_name
from pywire.files.options import ReadOptions
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.model.selection import Selection, keep_only
from pywire.wire import iter_spans

M = TypeVar("M", bound=Message)

FIRST_SAMPLE_SIZE = 4096
"""A type is first checked against only this many bytes of a file."""

_MOST_DECODED_FOR_EVIDENCE = 65536
_IGNORE_UNKNOWN = Advice("pass {} to skip names that the schema lacks", ignore_unknown=True)


def read_message(cls: type[M], data: bytes, format: Format, options: ReadOptions) -> M:
    """Return the message that `data` holds in the given format."""
    return reader_for_format(cls, format, options)(data)


def reader_for_format(
    cls: type[M], format: Format, options: ReadOptions, selection: Selection | None = None
) -> Callable[[bytes], M]:
    """Return a function that turns bytes in `format` into a `cls`, or into its selected fields.

    The function raises `MisfitError` for binary that would lose or misread a value, unless
    `options.force` is set.
    """
    if format != "binary":
        return partial(_read_text, cls, format, options, selection)
    if selection:
        lenient = SelectingReaders.table_for(selection)
    else:
        lenient = Readers.table_of(schema_of(cls).checked)
    table = lenient if options.force else strict_table(cls, selection)
    max_depth, max_size = options.max_depth, options.max_size

    def read_binary(data: bytes) -> M:
        try:
            return read_root(cls, table, data, max_depth, max_size)
        except Misfit:
            pass
        raise _explained_misfit(cls, lenient, data, options)

    return read_binary


def _read_text(
    cls: type[M], format: Format, options: ReadOptions, selection: Selection | None, data: bytes
) -> M:
    shared: dict[str, Any] = {
        "registry": options.registry,
        "max_depth": options.max_depth,
        "max_size": options.max_size,
    }
    try:
        if format == "json":
            message = pywire.from_json(cls, data, ignore_unknown=options.ignore_unknown, **shared)
        else:
            skip = (lambda name: None) if options.ignore_unknown else None
            message = pywire.from_text(cls, data, on_unknown=skip, **shared)
    except UnknownNameError as error:
        error.advise(_IGNORE_UNKNOWN)
        raise
    if selection:
        keep_only(message, selection)
    return message


def _explained_misfit(
    cls: type[Message], lenient: list[Read], data: bytes, options: ReadOptions
) -> DecodeError:
    """Return the error for data that the strict decoder refused, with the place and the cause.

    `lenient` is the table of the ordinary decoder. If that decoder finds damage at or before the
    same place, the error for the damage is returned instead.
    """
    misfit = examine(cls, data, options.max_depth).fault
    if not isinstance(misfit, MisfitError):
        misfit = MisfitError("a value would be lost", len(data)).advise(USE_FORCE)
    misfit.reason = f"not a {full_name(cls)}: {misfit.reason}"
    try:
        read_root(cls, lenient, data, options.max_depth, options.max_size)
    except DecodeError as error:
        if error.offset <= misfit.offset:
            return error
        # The ordinary decoder fails too, further on, so do not advise `force`. Still report the
        # earlier error, which is the likely cause of the later error.
        misfit.advice = []
    return misfit


class Attempt(NamedTuple):
    """The result of reading a document as one type: the message, or else the error."""

    format: Format
    message: Any = None
    fault: DecodeError | ParseError | None = None


class Document:
    """The bytes of a single message, on which several types and formats can be tried.

    `format` is the format that the caller asked for, if any.
    """

    def __init__(self, data: bytes, name: str, format: Format | None, options: ReadOptions) -> None:
        self.data = data
        self.name = name
        self.options = options
        self.given_format = format
        format = format or kind_of_name(name).read_as
        self.formats = (format,) if format else sniffing.possible_formats(data)
        self._attempts: dict[type[Message], Attempt] = {}
        self._selection: Selection | None = None

    @property
    def is_binary(self) -> bool:
        """Whether binary is the only format that the content could have."""
        return self.formats == ("binary",)

    def settle_on(self, cls: type[Message]) -> None:
        """Fix the type as `cls`, so that from now on only the selected fields of binary are read.

        Until then, each type is tried on all the fields, because the selected paths may exist in
        only one of the types.
        """
        if self.is_binary and not self._selection:
            self._selection = self.options.selection(cls)
            if self._selection:
                self._attempts.pop(cls, None)

    def attempt(self, cls: type[Message]) -> Attempt:
        """Read the content as `cls`, in the possible format that works. The result is cached."""
        if cls not in self._attempts:
            attempts = [self._attempt_in(format, cls) for format in self.formats]
            if len(attempts) == 1:
                self._attempts[cls] = attempts[0]
            else:
                self._attempts[cls] = self._choose_format(cls, *attempts)
        return self._attempts[cls]

    def evidence(self, cls: type[Message], sample_size: int = FIRST_SAMPLE_SIZE) -> Evidence:
        """Return how well the first `sample_size` bytes fit `cls`.

        Text and JSON are parsed and then encoded, and the resulting binary is examined. Large
        binary is examined without being decoded.
        """
        max_depth = self.options.max_depth
        is_large = len(self.data) > min(sample_size, _MOST_DECODED_FOR_EVIDENCE)
        if self.is_binary and is_large and cls not in self._attempts:
            return examine(cls, self.data, max_depth, sample_size)
        format, message, fault = self.attempt(cls)
        if format != "binary":
            if fault:
                return Evidence(fault=fault)
            data = pywire.encode(message, partial=True, max_depth=max_depth)
            return examine(cls, data, max_depth, sample_size)
        evidence = examine(cls, self.data, max_depth, sample_size)
        evidence.fault = fault or evidence.fault
        if is_large and message is not None and message.unknown_fields and not evidence.unknown:
            # The decoded message has unknown fields, but `examine` found none in its sample. Report
            # them only if the schema lacks their field numbers. An enum value that the schema does
            # not list is also stored as an unknown field, but does not suggest a wrong type.
            known = cls.__schema__.by_number
            spans = iter_spans(message.unknown_fields, depth=max_depth)
            evidence.unknown = any(span.number not in known for span in spans)
        return evidence

    def _attempt_in(self, format: Format, cls: type[Message]) -> Attempt:
        selection = self._selection
        if selection and selection.schema.cls is not cls:
            selection = None
        read = reader_for_format(cls, format, self.options, selection)
        try:
            return Attempt(format, read(self.data))
        except (DecodeError, ParseError) as error:
            return Attempt(format, fault=error.with_traceback(None))

    def _choose_format(self, cls: type[Message], binary: Attempt, textual: Attempt) -> Attempt:
        """Choose between two attempts on content that is both printable and well-formed binary."""
        as_binary = examine(cls, self.data, self.options.max_depth)
        fits_as_binary = not (binary.fault or as_binary.fault)
        if textual.fault:
            if fits_as_binary and as_binary.recognised:
                return binary
            return binary if sniffing.likely_format(self.data) == "binary" else textual
        if not fits_as_binary or as_binary.unknown or binary.message == textual.message:
            return textual
        if not examine(cls, pywire.encode(textual.message, partial=True)).recognised:
            return binary
        advice = (Advice("pass {}", format=format) for format in self.formats)
        fault = WrongFileError("this reads both as binary and as text").advise(*advice)
        return Attempt("binary", fault=fault)
