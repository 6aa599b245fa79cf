"""Write the `.proto` guessed from samples, and report the samples that it cannot reproduce."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import DecodeError, PywireError, counted
from pywire.lab.inference.field_types import GuessedField, GuessedMessage, guess_message_type
from pywire.model.editing import walk
from pywire.model.scalars import STRING
from pywire.proto.export.as_proto.printer import proto_source
from pywire.proto.export.outline import PlacedNode
from pywire.proto.loading.load import load_descriptor_set
from pywire.proto.parsing.implied_parts import TYPES
from pywire.schemas import google
from pywire.schemas.google import DescriptorProto, FieldDescriptorProto
from pywire.text.formatters import text_formatter
from pywire.text.reader import from_text
from pywire.text.writer import to_text
from pywire.wire import iter_spans

_Label, _Type = FieldDescriptorProto.Label, FieldDescriptorProto.Type
_Location = google.SourceCodeInfo.Location

_PREFACE = (
    "A guess from {}. The bytes have no field names. "
    "They also do not show whether an int64 is really a smaller integer, "
    "an enum or a zigzag sint, or whether a field that came only once could repeat."
)
_UNKNOWN = "has fields that stay unknown"
_CHANGED = "is not written back as the same bytes"
_CHANGED_BY_TEXT = "keeps its bytes when read and written, but not when converted to text and back"
_EXAMPLE_LENGTH = 40


class Sample(NamedTuple):
    """An encoded message, and where it came from."""

    data: bytes
    file: str
    record: int | None = None

    def __str__(self) -> str:
        return self.file if self.record is None else f"record {self.record} of {self.file}"


class Inference(NamedTuple):
    """A guessed schema."""

    source: str
    warnings: list[str]
    """Sentences about the samples that have unknown fields, or change when decoded and encoded.

    The comment at the top of `source` repeats these sentences.
    """
    is_exact: bool
    """Whether every sample reads with no unknown field and is written back as the same bytes."""


def infer_schema(samples: Sequence[Sample]) -> Inference:
    """Guess a `.proto` whose message `Root` reads these samples, and test it on each sample."""
    message_type = _guess_root(samples)
    # The file is proto2, because proto2 can reproduce more inputs than proto3: it has groups, it
    # writes a field that is set to zero, and it packs a list only if the field says so.
    file, comments = google.FileDescriptorProto(name="root.proto"), google.SourceCodeInfo()
    top = PlacedNode(file, "", ())
    _describe(
        message_type, top.add("message_type", DescriptorProto(name="Root")), comments.location
    )
    registry = load_descriptor_set(google.FileDescriptorSet(file=[file]))
    failed: dict[str, list[Sample]] = defaultdict(list)
    for sample in samples:
        if problem := _round_trip_problem(registry["Root"], sample.data):
            failed[problem].append(sample)
    warnings = [_warning(affected, problem) for problem, affected in failed.items()]
    preface = [_PREFACE.format(counted(len(samples), "sample"))]
    if failed:
        reasons = "; ".join(message_type.round_trip_problems)
        warnings.append(f"No schema can prevent this, because {reasons}.")
        preface.append(" ".join(warnings))
    head = _Location(path=[*top.path_to("syntax")])
    head.leading_detached_comments = [*map(_wrapped, preface)]
    comments.location.append(head)
    file.source_code_info = comments
    is_exact = _UNKNOWN not in failed and _CHANGED not in failed
    return Inference(proto_source(file, registry), warnings, is_exact)


def _guess_root(samples: Sequence[Sample]) -> GuessedMessage:
    if not samples:
        raise PywireError("there are no samples to guess from")
    for sample in samples:
        try:
            list(iter_spans(sample.data))
        except DecodeError as error:
            error.file, error.record = sample.file, sample.record
            raise
    return guess_message_type(sample.data for sample in samples)


def _describe(message_type: GuessedMessage, message: PlacedNode, comments: list[_Location]) -> None:
    """Fill in a message's descriptor. Each nested message is placed just before its field."""
    for guess in message_type.fields:
        if guess.message_type:
            nested = message.add("nested_type", DescriptorProto(name=f"Field{guess.number}"))
            comments.append(_Location(path=[*nested.path], span=[guess.number, 0, 0]))
            _describe(guess.message_type, nested, comments)
        field = message.add("field", _field(guess, message.name))
        place = _Location(path=[*field.path], span=[guess.number, 1, 1])
        place.leading_comments, place.trailing_comments = _wrapped(guess.comment), _example(guess)
        comments.append(place)


def _field(guess: GuessedField, scope: str) -> FieldDescriptorProto:
    field = FieldDescriptorProto(name=f"field{guess.number}", number=guess.number)
    field.label = _Label.LABEL_REPEATED if guess.repeated else _Label.LABEL_OPTIONAL
    if guess.scalar:
        field.type = TYPES[guess.scalar.name]
    else:
        field.type = _Type.TYPE_GROUP if guess.group else _Type.TYPE_MESSAGE
        field.type_name = f".{scope}.Field{guess.number}"
    if guess.packed:
        field.options = google.FieldOptions(packed=True)
    return field


def _example(guess: GuessedField) -> str | None:
    """Return the comment that shows one of the field's values, as in "such as 150"."""
    if guess.scalar is None or guess.example is None:
        return None
    value, spell = guess.scalar.from_raw(guess.example), text_formatter(guess.scalar, utf8=True)
    if guess.scalar is STRING and len(value) > _EXAMPLE_LENGTH:
        return f"such as {spell(value[:_EXAMPLE_LENGTH])}..."
    return f"such as {spell(value)}"


def _round_trip_problem(cls: Any, data: bytes) -> str:
    """Decode a sample and encode it again, both directly and by way of the text format.

    Returns a phrase that describes the first problem, or an empty string if there is none.
    """
    message = decode(cls, data)
    if any(each.unknown_fields for each, _ in walk(message)):
        return _UNKNOWN
    if encode(message) != data:
        return _CHANGED
    if encode(from_text(cls, to_text(message))) != data:
        return _CHANGED_BY_TEXT
    return ""


def _warning(samples: list[Sample], problem: str) -> str:
    sentence = f"The message in {samples[0]} {problem}."
    if len(samples) > 1:
        sentence += f" The same is true of {counted(len(samples) - 1, 'other sample')}."
    return sentence


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 80, break_long_words=False, break_on_hyphens=False)
