"""`read_elements`, which reads the elements of a repeated field as if they were a stream."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pywire
from pywire.errors import DecodeError, SchemaError
from pywire.files.diagnosis.evidence import Evidence
from pywire.files.diagnosis.framing_trials import try_framing
from pywire.files.diagnosis.refusals import refuse_other_content
from pywire.files.document import Document, reader_for_format
from pywire.files.elements import ElementFinder, element_path
from pywire.files.framing.records import OnDamage, Record, naming_file
from pywire.files.inputs import Input, open_input
from pywire.files.kinds import FileFormat
from pywire.files.options import ReadOptions, selecting
from pywire.files.paths import PathOrFile, expanded
from pywire.files.raw_bytes.sources import refuse_non_protobuf
from pywire.files.reading import TypedInput, typed_input
from pywire.files.streams import records_of
from pywire.files.type_names import file_types, own_types
from pywire.model.message import Message
from pywire.model.path_access import values_at
from pywire.model.paths import Step
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE, Buffer


def read_elements(
    cls: type[Message],
    source: PathOrFile | Iterable[PathOrFile] | Buffer,
    path: str,
    *,
    only: Iterable[str] | None = None,
    format: FileFormat | None = None,
    registry: Types | None = None,
    on_damage: OnDamage | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> Iterator[Any]:
    """Yield the elements of a repeated message field, from a file that holds a `cls`.

    `path` names the field, and may be nested, as in `resource_spans.scope_spans.spans`. `source` is
    bytes, or anything that `read_stream` takes. `only` lists the fields to read from each element,
    by paths that are relative to the element.

    A binary file may have any size: only one element is in memory at a time, and `max_size` limits
    each element. A wrong `cls` is noticed only if no element is found.
    """
    _, element = element_path(cls, path)
    options = ReadOptions(
        format=format,
        force=True,
        registry=registry,
        max_depth=max_depth,
        max_size=max_size,
        on_damage=on_damage,
        select=selecting(only),
    )
    options.selection(element)  # A bad path is an error now, and not at the first element.
    is_bytes = isinstance(source, (bytes, bytearray, memoryview))
    files = expanded(io.BytesIO(source) if is_bytes else source)  # type: ignore[arg-type]

    def elements() -> Iterator[Any]:
        for file in files:
            with open_input(file, options) as input:
                for _, message in element_input(input, cls, path)[1].messages():
                    yield message

    return elements()


def element_input(
    input: Input, cls: type[Message] | None, path: str
) -> tuple[type[Message], TypedInput]:
    """Return the type of an input, and the elements at `path` as a stream.

    If `cls` is `None`, the type is guessed. If the input is itself a stream, the result has the
    elements of all its records.
    """
    options = input.options
    input.options = replace(options, select=None)  # The selection is for the elements.
    cls = cls or _only_type_with(path, input)
    # The framing option says how the records of a stream are separated. If the input is not framed
    # in that way, take the option to describe the output, and read the input without it.
    if options.framing and not _is_framed(input, cls or Message):
        input.options = replace(input.options, framing=None)
    if not cls or input.format != "binary" or input.is_stream:
        whole = typed_input(input, cls)
        return whole.cls, elements_of(whole, path, options)
    steps, element = element_path(cls, path)
    records = _elements_from_binary(input, cls, steps)
    return cls, _as_stream(input.name, element, records, options)


def elements_of(whole: TypedInput, path: str, options: ReadOptions) -> TypedInput:
    """Decode each message of `whole`, and return the elements at `path` in them as a stream."""
    if whole.cls is Message:  # An empty stream.
        return whole
    steps, element = element_path(whole.cls, path)
    records = _elements_from_decoded(whole, steps, options.max_depth)
    return _as_stream(whole.name, element, records, options)


def _as_stream(
    name: str, element: type[Message], records: Iterator[Record], options: ReadOptions
) -> TypedInput:
    read = reader_for_format(element, "binary", options, options.selection(element))
    on_damage = naming_file(options.on_damage, name)
    return TypedInput(name, element, "binary", True, records, read, on_damage)


def _only_type_with(path: str, input: Input) -> type[Message] | None:
    """Return the only known message type in which `path` leads to a list or map of messages.

    Return `None` if there is no such type, or several. This guesses the type without decoding the
    file, which may be too large for that.
    """
    options, candidates = input.options, []
    for cls in own_types(options.registry) if options.registry else file_types():
        with suppress(SchemaError):
            element_path(cls, path)
            candidates.append(cls)
    if len(candidates) != 1:
        return None
    if options.on_guess:
        options.on_guess(input.name, candidates[0])
    return candidates[0]


def _is_framed(input: Input, cls: type[Message]) -> bool:
    """Whether the input starts with records of `cls`, in the framing that its options name."""
    assert input.options.framing
    seen = try_framing(input.head, input.options.framing, cls, input.options, input.is_whole)
    return not seen.evidence.fault and bool(seen.evidence.recognised or cls is Message)


def _elements_from_binary(
    input: Input, cls: type[Message], steps: Sequence[Step]
) -> Iterator[Record]:
    """Yield the encoded elements.

    If decoding fails before the first element, check whether the file is not a binary `cls` at all,
    and if so raise an error that says what the file seems to be.
    """
    input.refuse_text_mode()
    head, is_whole = input.head, input.is_whole
    try:
        yield from records_of(ElementFinder(input.chunks, input.options).runs(cls, steps))
    except DecodeError as error:
        if not error.record:
            document = Document(head, input.name, input.given_format, input.options)
            if is_whole:
                refuse_other_content(document, cls, Evidence(fault=error))
            refuse_non_protobuf(head)
        raise


def _elements_from_decoded(
    whole: TypedInput, steps: Sequence[Step], max_depth: int
) -> Iterator[Record]:
    elements = (element for _, message in whole.messages() for element in values_at(message, steps))
    for number, element in enumerate(elements):
        yield Record(number, 0, pywire.encode(element, partial=True, max_depth=max_depth))
