"""Which of some candidate types a file holds.

A candidate fits if its evidence is clean, and at least two fields are recognised. The most
recognised fields win. A large file is ranked on its start, so only the winner reads all of it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from pywire.detect import looks
from pywire.detect.document import Document
from pywire.detect.errors import Advice, MisfitError, UndetectedTypeError
from pywire.detect.evidence import Evidence, examine
from pywire.detect.mistakes import refuse_other_content
from pywire.errors import DecodeError, ParseError, PywireError, WrongFileError
from pywire.model.message import Message
from pywire.model.schema import full_name

M = TypeVar("M", bound=Message)

# Numbers of recognised fields.
_LEAST = 2
_FOR_EACH_DOUBT = 10
_UNLIKELY_BY_CHANCE = 10
_CONVINCING = 100
_ENOUGH_FOR_A_TIE = 2000

_FIRST_HORIZON = 4096
_MOST_NAMES = 8


class Candidates(NamedTuple):
    """The types that a file may hold."""

    classes: Sequence[type[Message]]
    gives_way: Mapping[str, str] = {}
    """By full name, a type that leaves a tie to another, which has the same bytes."""
    by_name_only: Sequence[type[Message]] = ()
    """Types whose binary is too plain to recognise. In text or JSON, a field's name does."""
    are_given: bool = False
    """Whether the user gave their schema, so that the file is known to hold one of them."""


def detect(document: Document, candidates: Candidates) -> type[Message]:
    """The one type that best fits a file. Its reading is kept in the document."""
    if named := _having_first_field(document, candidates.by_name_only):
        return named[0]
    ranking = _rank([document], candidates.classes)
    winners = _winners(ranking, candidates)
    if len(winners) == 1 and document.reading(winners[0]).format == "binary":
        ranking[winners[0]] = document.reading(winners[0]).evidence  # Now of the whole file.
        winners = winners if _fits(ranking[winners[0]], candidates) else []
    if len(winners) == 1:
        return winners[0]
    if not winners:
        refuse_other_content(document, Message, Evidence(fault=PywireError("no type fits")))
    raise _undetected(document, ranking, winners)


def detect_records(records: Sequence[Document], candidates: Candidates) -> type[Message]:
    """The one type that best fits the first records of a stream.

    A record that no candidate can read is left out, so that damage does not hide the type.
    """
    sound = [
        record
        for record in records
        if any(not record.evidence(cls, _FIRST_HORIZON).fault for cls in candidates.classes)
    ]
    ranking = _rank(sound or records[:1], candidates.classes)
    winners = _winners(ranking, candidates)
    if len(winners) == 1:
        return winners[0]
    raise _undetected((sound or records)[0], ranking, winners)


def read_as(document: Document, cls: type[M], candidates: Callable[[], Candidates]) -> M:
    """The message, or an error that says what the file seems to be, or which candidates fit."""
    try:
        if not document.force:
            refuse_other_content(document, cls, document.reading(cls).evidence)
        return document.read(cls)
    except (DecodeError, ParseError) as error:
        if not isinstance(error, WrongFileError):
            name_better_types(error, document, cls, candidates())
        raise


def name_better_types(
    error: PywireError, document: Document, cls: type[Message], candidates: Candidates
) -> None:
    """Add to the error of reading a document as `cls` which of the candidates would fit."""
    ranking = _rank([document], [each for each in candidates.classes if each is not cls])
    # A few fields of someone's own schema fit one of ours by pure chance.
    least = _LEAST if cls in candidates.classes else _UNLIKELY_BY_CHANCE
    better = [each for each in _winners(ranking, candidates) if ranking[each].recognised >= least]
    if better and document.reading(better[0]).evidence.is_clean:
        error.reason += f"; it fits {_names(better)}"


def _rank(
    documents: Sequence[Document], classes: Sequence[type[Message]]
) -> dict[type[Message], Evidence]:
    """The evidence for each class, from no more of the data than it takes to tell them apart."""
    if "binary" not in documents[0].formats:
        classes = _having_first_field(documents[0], classes) or classes
    ranking = {}
    horizon = _FIRST_HORIZON
    while True:
        for cls in classes:
            ranking[cls] = sum((each.evidence(cls, horizon) for each in documents), Evidence())
        classes = [cls for cls in classes if ranking[cls].is_clean]
        counts = sorted((ranking[cls].recognised for cls in classes), reverse=True)
        if not counts or all(len(each.data) <= horizon for each in documents):
            return ranking
        if counts[0] >= (_ENOUGH_FOR_A_TIE if counts[0] in counts[1:] else _CONVINCING):
            return ranking
        horizon *= 8


def _having_first_field(
    document: Document, classes: Iterable[type[Message]]
) -> list[type[Message]]:
    name = None if document.is_binary else looks.first_name(document.data)
    return [cls for cls in classes if name in cls.__schema__.by_json_key]


def _fits(evidence: Evidence, candidates: Candidates) -> bool:
    """What can lose a value under a wrong type must be outweighed by many sound fields."""
    doubts = evidence.anomalies + (0 if candidates.are_given else evidence.oddities)
    least = max(_CONVINCING, _FOR_EACH_DOUBT * doubts) if doubts else _LEAST
    return evidence.is_clean and evidence.recognised >= least


def _winners(ranking: dict[type[Message], Evidence], candidates: Candidates) -> list[type[Message]]:
    counts = {cls: each.recognised for cls, each in ranking.items() if _fits(each, candidates)}
    most = max(counts.values(), default=0)
    tied = [cls for cls, count in counts.items() if count == most]
    names = {full_name(cls) for cls in tied}
    return [cls for cls in tied if candidates.gives_way.get(full_name(cls)) not in names]


def _undetected(
    document: Document, ranking: dict[type[Message], Evidence], tied: list[type[Message]]
) -> PywireError:
    """The error for a file with no winner. It speaks of a type only if that is likely."""
    if tied:
        return UndetectedTypeError(f"it fits {_names(tied)} equally", [Advice("type", "NAME")])
    if not document.data:
        return UndetectedTypeError("it is empty, so no type stands out", [Advice("type", "NAME")])
    nearest = max(ranking, key=lambda cls: _progress(ranking[cls]), default=Message)
    evidence, name = ranking.get(nearest, Evidence()), full_name(nearest)
    if document.is_binary:
        is_likely = evidence.recognised >= _UNLIKELY_BY_CHANCE and not evidence.unknown
    else:
        is_likely = document.formats == ("json",) or bool(_having_first_field(document, [nearest]))
    fault = document.reading(nearest).evidence.fault if is_likely else None
    if isinstance(fault, MisfitError):
        reason = f"no type fits; it is nearly a {name}, but at {fault}"
        return UndetectedTypeError(reason, [Advice("force type", name), Advice("raw")])
    if fault:
        fault.reason += f" (read as {name})"
        return fault
    if document.is_binary and (fault := examine(Message, document.data).fault):
        fault.reason += "; it is damaged, or no protobuf"
        return fault
    if is_likely and evidence.is_clean and document.is_binary:
        reason = f"no type fits; it reads as a {name}, but is not written as its encoder would"
        return UndetectedTypeError(reason, [Advice("type", name), Advice("raw")])
    advice = [Advice("schema"), Advice("raw")] if document.is_binary else [Advice("schema")]
    return UndetectedTypeError("no type fits", advice)


def _progress(evidence: Evidence) -> tuple[int, int, int]:
    """How far a reading got."""
    if isinstance(evidence.fault, ParseError):
        return 0, evidence.fault.line, evidence.fault.column
    return evidence.recognised, 0, 0


def _names(classes: Sequence[type[Message]]) -> str:
    rest = len(classes) - _MOST_NAMES
    names = ", ".join(map(full_name, classes[:_MOST_NAMES]))
    return f"{names} and {rest} more" if rest > 0 else names
