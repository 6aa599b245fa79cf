"""Which type a file holds, though the formats do not say.

A candidate fits if the data reads with no unknown field at the top level, and with at least two
fields recognised in all. The most recognised fields win.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pywire.errors import DecodeError, ParseError, PywireError, WrongFileError
from pywire.files.catalog import file_types
from pywire.files.documents import Document
from pywire.files.formats import opening
from pywire.model.editing import walk
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.wire import WireType, encode_field, read_field, read_length, read_tag

_LEAST_FIELDS = 2
_CONVINCING = 10
_SAMPLED_FIELDS, _SAMPLED_LEVELS = 50, 4
_LARGE = 65536
_FIRST_NAME = re.compile(r'(?:\s|#.*\n)*(?:\{\s*")?([A-Za-z_]\w*)')


class UndetectedTypeError(PywireError):
    """Data that fits no candidate, or several equally."""


class Fit(NamedTuple):
    """A candidate that fits, with what it read."""

    recognised: int
    cls: type[Message]
    messages: list[Message]


def detect(documents: Sequence[Document], candidates: Sequence[type[Message]]) -> Fit:
    """The one type that best fits a file, or the first records of a stream."""
    fits, faults = _best_fits(documents, candidates)
    if len(fits) == 1:
        return fits[0]
    if fits:
        names = _names(fit.cls for fit in fits)
        raise UndetectedTypeError(f"it fits {names} equally; choose with --type")
    documents[0].refuse_stream()
    if faults:
        raise faults[0]
    if documents[0].formats == ("binary",):
        try:
            documents[0].reader.read(Message, documents[0].data, "binary")
        except DecodeError as error:
            error.reason += "; it is damaged, or no protobuf"
            raise
    raise UndetectedTypeError(
        f"it fits none of {_names(candidates)}; name its type with --type (and --proto), "
        "or look at it with `pywire explain`"
    )


def read_as(document: Document, cls: type[Message]) -> Message:
    """The message, unless it reads badly as `cls` and well as a bundled type."""
    try:
        message = document.read(cls)
    except WrongFileError:
        raise
    except (DecodeError, ParseError) as error:
        if fits := _best_fits([document], file_types())[0]:
            error.reason += f"; it fits {_names(fit.cls for fit in fits)}"
        raise
    if message.unknown_fields:
        _refuse_for_rival(document, cls, "has unknown top-level fields")
    return message


def refuse_other_type(record: Document, cls: type[Message]) -> None:
    """As `read_as`, for a record. Any other fault is left for the stream to report in its place."""
    try:
        fault = "has unknown top-level fields" if record.parse(cls).unknown_fields else ""
    except (DecodeError, ParseError):
        fault = "does not read"
    if fault:
        _refuse_for_rival(record, cls, fault)


def _refuse_for_rival(document: Document, cls: type[Message], fault: str) -> None:
    # A few numbers in someone's own schema fit one of the bundled types by pure chance.
    least = 0 if cls.__module__.startswith("pywire.schemas.") else _CONVINCING
    rivals = [] if document.reader.ignore_unknown else _best_fits([document], file_types())[0]
    if rivals and rivals[0].recognised >= least:
        raise WrongFileError(
            f"as {full_name(cls)} it {fault}, but it fits {_names(fit.cls for fit in rivals)}; "
            "change --type, or pass --ignore-unknown"
        )


def _best_fits(
    documents: Sequence[Document], candidates: Sequence[type[Message]]
) -> tuple[list[Fit], list[PywireError]]:
    """The candidates that tie for the best fit, and the errors most likely to be real faults."""
    is_likely = False
    if len(documents) == 1:
        candidates, is_likely = _shortlist(documents[0], candidates)
    fits, faults = _try_each(documents, candidates)
    faults.sort(key=_progress, reverse=True)
    return fits, faults if is_likely else []


def _recognised_fields(message: Message) -> int:
    """How many fields were understood, at any depth. A list of numbers counts once."""
    count = 0
    for each, _ in walk(message):
        fields = each.__schema__.by_attribute
        for attribute, value in vars(each).items():
            if field := fields.get(attribute):
                count += len(value) if isinstance(value, (list, dict)) and not field.packable else 1
    return count


def _try_each(
    documents: Sequence[Document], candidates: Sequence[type[Message]]
) -> tuple[list[Fit], list[PywireError]]:
    fits, faults = [], []
    for cls in candidates:
        try:
            messages = [document.parse(cls) for document in documents]
        except PywireError as error:
            error.reason += f" (read as {full_name(cls)})"
            faults.append(error.with_traceback(None))
            continue
        if not any(message.unknown_fields for message in messages):
            fits.append(Fit(sum(map(_recognised_fields, messages)), cls, messages))
    most = max([_LEAST_FIELDS, *(fit.recognised for fit in fits)])
    fits = [fit for fit in fits if fit.recognised == most]
    # A SequenceExample with only a context has the very bytes of an Example.
    if [full_name(fit.cls) for fit in fits] == ["tensorflow.Example", "tensorflow.SequenceExample"]:
        del fits[1]
    return fits, faults


def _shortlist(
    document: Document, candidates: Sequence[type[Message]]
) -> tuple[Sequence[type[Message]], bool]:
    """The candidates worth reading the whole document as, and whether any evidence backs them."""
    if "binary" not in document.formats:
        first = _FIRST_NAME.match(opening(document.data))
        likely = [cls for cls in candidates if first and _has_field(cls, first[1])]
        return likely or candidates, bool(likely) or document.formats == ("json",)
    sample, is_whole = _sample(document.data, 0, len(document.data), _SAMPLED_LEVELS)
    if is_whole and len(document.data) < _LARGE:
        return candidates, False
    fits, _ = _try_each([Document(sample, "", "binary", document.reader)], candidates)
    return [fit.cls for fit in fits] or candidates, bool(fits)


def _has_field(cls: type[Message], name: str) -> bool:
    return any(name in (field.name, field.json_name) for field in cls.__schema__.fields)


def _sample(data: bytes, position: int, end: int, levels: int) -> tuple[bytes, bool]:
    """A small message like this one, and whether all of this one is well formed.

    It has some fields of each number, evenly spread. A large payload is sampled in its turn or, if
    it is no message, left empty.
    """
    by_tag: dict[int, list[tuple[int, int, int]]] = {}
    with suppress(DecodeError):
        while position < end:
            _, wire_type, after_tag = read_tag(data, position, end)
            if wire_type is WireType.LEN:
                payload, stop = read_length(data, after_tag, end)
            else:
                payload = stop = read_field(data, position, end)[1]
            by_tag.setdefault(data[position], []).append((position, payload, stop))
            position = stop
    chosen = [
        span for spans in by_tag.values() for span in spans[:: len(spans) // _SAMPLED_FIELDS + 1]
    ]
    fields = []
    for start, payload, stop in sorted(chosen):
        if stop - payload < _LARGE:
            fields.append(data[start:stop])
        else:
            inner, is_whole = _sample(data, payload, stop, levels - 1) if levels else (b"", False)
            number = read_tag(data, start, stop)[0]
            fields.append(encode_field(number, WireType.LEN, inner if is_whole else b""))
    return b"".join(fields), position == end


def _progress(error: PywireError) -> tuple[int, int]:
    if isinstance(error, ParseError):
        return error.line, error.column
    return 0, getattr(error, "offset", 0)


def _names(classes: Iterable[type[Message]]) -> str:
    names = [full_name(cls) for cls in classes]
    return ", ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")
