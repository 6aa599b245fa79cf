"""The `.proto` for some samples, and an account of any sample that it does not give back."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import DecodeError
from pywire.lab.inference.shapes import Guess, Shape, guess_shape
from pywire.model.editing import walk
from pywire.model.registry import Registry
from pywire.model.scalars import STRING
from pywire.proto.export.as_proto import proto_sources
from pywire.proto.export.outline import Part
from pywire.proto.loading import load_descriptor_set
from pywire.schemas import google
from pywire.schemas.google import DescriptorProto, FieldDescriptorProto
from pywire.text.reader import from_text
from pywire.text.spelling import speller
from pywire.text.writer import to_text
from pywire.wire import iter_spans

_Label, _Type = FieldDescriptorProto.Label, FieldDescriptorProto.Type
_Location = google.SourceCodeInfo.Location

_PREFACE = (
    "A guess from {}. Bytes do not tell names, nor whether an int64 is really a smaller integer, "
    "an enum or a zigzag sint, nor whether a field that came only once could repeat."
)
_UNKNOWN = "has fields that stay unknown"
_CHANGED = "is not written back as the same bytes"
_CHANGED_BY_TEXT = "keeps its bytes when read and written, but not by way of text"
_EXAMPLE_LENGTH = 40


class Inference(NamedTuple):
    """A guessed schema."""

    source: str
    shortfalls: list[str]
    """Sentences on the samples that do not come back as they were. The source has them too."""
    is_exact: bool
    """Whether every sample reads with no unknown field and is written back as the same bytes."""


def infer(samples: Mapping[str, bytes]) -> Inference:
    """A `.proto` whose message `Root` reads these samples, which are given by their names."""
    for name, data in samples.items():
        try:
            for _ in iter_spans(data):
                pass
        except DecodeError as error:
            error.file = name
            raise
    shape = guess_shape(samples.values())
    # proto2 has groups, writes a zero that is set, and packs only where it is told to.
    root, comments = DescriptorProto(name="Root"), google.SourceCodeInfo()
    file = google.FileDescriptorProto(name="root.proto", message_type=[root])
    top = Part(file, "", ())
    _describe(shape, next(top.parts("message_type")), comments.location)
    cls = load_descriptor_set(encode(google.FileDescriptorSet(file=[file])))["Root"]
    failed: dict[str, list[str]] = defaultdict(list)
    for name, data in samples.items():
        if fault := _try(cls, data):
            failed[fault].append(name)
    shortfalls = [_shortfall(names, fault) for fault, names in failed.items()]
    shortfalls += [f"No schema can help that: {'; '.join(shape.obstacles)}."] * bool(failed)
    count = f"{len(samples)} sample{'s' * (len(samples) != 1)}"
    preface = [*map(_wrapped, [_PREFACE.format(count), " ".join(shortfalls)][: 1 + bool(failed)])]
    comments.location.append(
        _Location(path=[*top.path_to("syntax")], leading_detached_comments=preface)
    )
    file.source_code_info = comments
    source = proto_sources([file], Registry())["root.proto"]
    return Inference(source, shortfalls, failed.keys() <= {_CHANGED_BY_TEXT})


def _describe(shape: Shape, message: Part, comments: list[_Location]) -> None:
    """Fill in a message's descriptor. Each nested message is placed just before its field."""
    inner = [guess for guess in shape.fields if guess.shape]
    message.descriptor.field = [_field(guess, message.name) for guess in shape.fields]
    message.descriptor.nested_type = [DescriptorProto(name=f"Field{g.number}") for g in inner]
    nested = message.parts("nested_type")
    for guess, field in zip(shape.fields, message.parts("field"), strict=True):
        place = _Location(path=[*field.path], span=[guess.number, 1, 1])
        place.leading_comments, place.trailing_comments = _wrapped(guess.doubt), _example(guess)
        comments.append(place)
        if guess.shape:
            part = next(nested)
            comments.append(_Location(path=[*part.path], span=[guess.number, 0, 0]))
            _describe(guess.shape, part, comments)


def _field(guess: Guess, scope: str) -> FieldDescriptorProto:
    field = FieldDescriptorProto(name=f"field{guess.number}", number=guess.number)
    field.label = _Label.LABEL_REPEATED if guess.repeated else _Label.LABEL_OPTIONAL
    if guess.scalar:
        field.type = _Type[f"TYPE_{guess.scalar.name.upper()}"]
    else:
        field.type = _Type.TYPE_GROUP if guess.group else _Type.TYPE_MESSAGE
        field.type_name = f".{scope}.Field{guess.number}"
    if guess.packed:
        field.options = google.FieldOptions(packed=True)
    return field


def _example(guess: Guess) -> str | None:
    if guess.scalar is None or guess.example is None:
        return None
    value, spell = guess.scalar.from_raw(guess.example), speller(guess.scalar, utf8=True)
    if guess.scalar is STRING and len(value) > _EXAMPLE_LENGTH:
        return f"such as {spell(value[:_EXAMPLE_LENGTH])}..."
    return f"such as {spell(value)}"


def _try(cls: Any, data: bytes) -> str:
    """What goes wrong with a sample, if anything does."""
    message = decode(cls, data)
    if any(each.unknown_fields for each, _ in walk(message)):
        return _UNKNOWN
    if encode(message) != data:
        return _CHANGED
    return _CHANGED_BY_TEXT if encode(from_text(cls, to_text(message))) != data else ""


def _shortfall(names: list[str], fault: str) -> str:
    others = f" (as with {len(names) - 1} more)" if names[1:] else ""
    return f"The sample {names[0]} {fault}{others}."


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 80, break_long_words=False, break_on_hyphens=False)
