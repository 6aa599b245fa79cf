"""Guessing which of several candidate types a file holds.

A candidate fits if it reads the data with no error, knows every top-level field, and recognises at
least two fields. The candidate that recognises the most fields wins. For a large file, the
candidates are compared on its start, and only the winner reads all of it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from pywire.errors import Advice, ParseError, PywireError
from pywire.files.diagnosis import sniffing
from pywire.files.diagnosis.evidence import Evidence, examine
from pywire.files.diagnosis.refusals import refuse_other_content
from pywire.files.document import FIRST_SAMPLE_SIZE, Document
from pywire.files.errors import (
    NAME_TYPE,
    USE_FORCE,
    USE_RAW,
    MisfitError,
    UnguessedTypeError,
    schema_advice,
)
from pywire.files.raw_bytes.chunks import CHUNK
from pywire.files.type_names import file_types, own_types
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.schemas import google, tensorflow
from pywire.wellknown import Types

Ranking: TypeAlias = dict[type[Message], Evidence]

# Each of these is a number of recognised fields.
_FEWEST_FIELDS = 2
_FOR_EACH_DOUBT = 10
_UNLIKELY_BY_CHANCE = 10
_CONVINCING = 100
_FIELDS_BEFORE_ACCEPTING_TIE = 2000

_MOST_NAMES = 8
_SETTINGS_TYPES = ("CheckpointState", "ModelServerConfig")
"""These are guessed only in text and JSON, by the first field's name.

In binary they look like many other types.
"""


def guess_document(document: Document) -> type[Message]:
    """Return the type that best fits a single message, or raise if there is no clear winner."""
    registry = document.options.registry
    if not (registry or document.is_binary):
        settings = (getattr(tensorflow, name) for name in _SETTINGS_TYPES)
        if named := _having_first_field(document, settings):
            return named[0]
    ranking, sample_size = _rank([document], _candidates(document, registry))
    winners = _winners(ranking, registry)
    if len(winners) == 1:
        winner = winners.pop()
        document.settle_on(winner)
        if document.attempt(winner).format != "binary":
            return winner
        # Now that the whole file has been read, this includes any fault past the sample.
        ranking[winner] = document.evidence(winner, sample_size)
        if ranking[winner].is_clean:
            return winner
    if not winners:
        refuse_other_content(document, Message, Evidence(fault=PywireError("no type fits")))
    raise _no_winner(document, ranking, winners)


def guess_despite_damage(document: Document) -> type[Message]:
    """Guess as `guess_document` does, but judge damaged binary by the part before the damage."""
    try:
        return guess_document(document)
    except PywireError:
        ranking, _ = _rank([document], _candidates(document, document.options.registry))
        nearest = max(ranking, key=lambda cls: _progress(ranking[cls]), default=None)
        if nearest is None or not _is_likely(ranking[nearest]):
            raise
        fault = document.attempt(nearest).fault
        if fault is None or isinstance(fault, MisfitError):
            raise
        return nearest


def guess_records(records: Sequence[Document]) -> type[Message]:
    """Return the type that best fits the first records of a stream, or raise.

    A record that no candidate can read is left out, so that damage does not hide the type.
    """
    registry = records[0].options.registry
    classes = _candidates(records[0], registry)
    readable = [each for each in records if any(not each.evidence(cls).fault for cls in classes)]
    sample = readable or records[:1]
    ranking, _ = _rank(sample, classes)
    winners = _winners(ranking, registry)
    if len(winners) == 1:
        return winners[0]
    raise _no_winner(sample[0], ranking, winners)


def better_types(document: Document, cls: type[Message]) -> list[type[Message]]:
    """Return the other types that best fit a document which does not read well as `cls`."""
    registry = cls.__schema__.registry or document.options.registry
    classes = _candidates(document, registry)
    ranking, _ = _rank([document], [each for each in classes if each is not cls])
    # If `cls` is not a candidate, it is probably the user's own type. A small message of that type
    # can fit one of the types that come with pywire by chance, so require more recognised fields.
    least = _FEWEST_FIELDS if cls in classes else _UNLIKELY_BY_CHANCE
    better = [each for each in _winners(ranking, registry) if ranking[each].recognised >= least]
    if not better or document.attempt(better[0]).fault:
        return []
    return better if document.evidence(better[0]).is_clean else []


def joined_type_names(classes: Sequence[type[Message]]) -> str:
    """The names of some classes, for an error message."""
    rest = len(classes) - _MOST_NAMES
    names = ", ".join(map(full_name, classes[:_MOST_NAMES]))
    return f"{names} and {rest} more" if rest > 0 else names


def _candidates(document: Document, registry: Types | None) -> list[type[Message]]:
    if registry:
        return own_types(registry)
    # Nearly any list of named things fits a FileDescriptorSet, so it must name a `.proto` file.
    start = document.data[:CHUNK]
    text = start.decode("latin-1") if document.is_binary else sniffing.as_text(start)
    if ".proto" in text:
        return [*file_types(), google.FileDescriptorSet]
    return file_types()


def _rank(documents: Sequence[Document], classes: Sequence[type[Message]]) -> tuple[Ranking, int]:
    """Return the evidence for each class, and the sample size that it is based on.

    The sample grows until the best class is convincing, no class fits, or the data ends.
    """
    if "binary" not in documents[0].formats:
        classes = _having_first_field(documents[0], classes) or classes
    ranking = {}
    sample_size = FIRST_SAMPLE_SIZE
    while True:
        for cls in classes:
            ranking[cls] = sum((each.evidence(cls, sample_size) for each in documents), Evidence())
        classes = [cls for cls in classes if ranking[cls].is_clean]
        counts = sorted((ranking[cls].recognised for cls in classes), reverse=True)
        if not counts or all(len(each.data) <= sample_size for each in documents):
            return ranking, sample_size
        is_tie = counts.count(counts[0]) > 1
        if counts[0] >= (_FIELDS_BEFORE_ACCEPTING_TIE if is_tie else _CONVINCING):
            return ranking, sample_size
        sample_size *= 8


def _having_first_field(
    document: Document, classes: Iterable[type[Message]]
) -> list[type[Message]]:
    """Take the first field name in a text or JSON document. Return the classes with that field."""
    name = sniffing.first_name(document.data)
    return [cls for cls in classes if name in cls.__schema__.by_json_key]


def _fits(evidence: Evidence, is_own_schema: bool) -> bool:
    """Whether the evidence makes a type a plausible guess.

    The type must read the data with no error, declare every top-level field, and recognise at least
    two fields.

    A doubt is a place in the data that is encoded as no encoder would do it (`suspect`), or as only
    encoders other than Google's would (`unusual`). If there are doubts, the type must recognise at
    least 100 fields, and at least ten fields for each doubt.

    If the user gave the schema, the data may come from any encoder, so `unusual` is not counted.
    """
    doubts = evidence.suspect + (0 if is_own_schema else evidence.unusual)
    least = max(_CONVINCING, _FOR_EACH_DOUBT * doubts) if doubts else _FEWEST_FIELDS
    return evidence.is_clean and evidence.recognised >= least


def _winners(ranking: Ranking, registry: Types | None) -> list[type[Message]]:
    """Return the classes that fit and recognise the most fields. Several classes mean a tie."""
    counts = {cls: each.recognised for cls, each in ranking.items() if _fits(each, bool(registry))}
    most = max(counts.values(), default=0)
    tied = {full_name(cls): cls for cls, count in counts.items() if count == most}
    if "tensorflow.Example" in tied:  # A SequenceExample with only a context has the same bytes.
        tied.pop("tensorflow.SequenceExample", None)
    return list(tied.values())


def _no_winner(document: Document, ranking: Ranking, tied: list[type[Message]]) -> PywireError:
    """Return the error for a file with no single winner. It names a type only if that is likely."""
    if tied:
        return UnguessedTypeError(f"it fits {joined_type_names(tied)} equally").advise(NAME_TYPE)
    if not document.data:
        return UnguessedTypeError("it is empty, so no type stands out").advise(NAME_TYPE)
    nearest = max(ranking, key=lambda cls: _progress(ranking[cls]), default=Message)
    if document.is_binary:
        return _no_binary_winner(document, nearest, ranking.get(nearest, Evidence()))
    is_likely = document.formats == ("json",) or _having_first_field(document, [nearest])
    fault = document.attempt(nearest).fault if is_likely else None
    if fault:
        fault.reason += f" (read as {full_name(nearest)})"
        return fault
    return UnguessedTypeError("no type fits").advise(schema_advice(document.options.registry))


def _no_binary_winner(document: Document, nearest: type[Message], seen: Evidence) -> PywireError:
    """The error for binary that fits no type.

    It calls the file damaged only if the bytes cannot be split into fields even with no schema.
    """
    name, give_schema = full_name(nearest), schema_advice(document.options.registry)
    is_likely = _is_likely(seen)
    fault = (document.attempt(nearest).fault or seen.fault) if is_likely else None
    if damage := examine(Message, document.data).fault:
        if fault and not isinstance(fault, MisfitError):
            fault.reason += f" (read as {name})"
            return fault
        damage.add_remark("it is damaged, or it is not protobuf")
        return damage
    if fault:
        can_force = USE_FORCE in fault.advice
        fault.advice = []
        error = UnguessedTypeError(f"no type fits; it is nearly a {name}, but at {fault}")
        error.advise(give_schema)
        if can_force:
            error.advise(Advice("pass {} to read it anyway", cls=name, force=True))
        return error.advise(USE_RAW)
    if is_likely:
        reason = f"no type fits; it reads as a {name}, but Google's encoder writes it differently"
        return UnguessedTypeError(reason).advise(Advice("pass {}", cls=name), give_schema, USE_RAW)
    return UnguessedTypeError("no type fits").advise(give_schema, USE_RAW)


def _is_likely(evidence: Evidence) -> bool:
    """Whether a type recognised more fields than it would by chance, and met no unknown field."""
    return evidence.recognised >= _UNLIKELY_BY_CHANCE and not evidence.unknown


def _progress(evidence: Evidence) -> tuple[int, int, int]:
    """Return a sort key for how far a type got: a position in text, or a count of fields."""
    if isinstance(evidence.fault, ParseError):
        return 0, evidence.fault.line, evidence.fault.column
    return evidence.recognised, 0, 0
