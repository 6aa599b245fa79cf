"""Everything that pywire raises for bad input or a bad object, and the wording of paths.

A path reads `node[12].attr["value"].tensor`. It is built while an error unwinds, one step for
each enclosing message, so that success pays nothing for it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

_E = TypeVar("_E", bound="PywireError")

_SHOWN_LENGTH = 60


class Advice:
    """One way to go on after an error: a sentence with `{}` where its options are to be named.

    `Advice("pass {} to read it anyway", force=True)` reads "pass force=True to read it anyway".
    The command line writes `--force` there. An option whose value is `None` is only named.
    """

    def __init__(self, sentence: str, **options: str | int | None) -> None:
        self.sentence = sentence
        self.options = options

    def __str__(self) -> str:
        keywords = []
        for name, value in self.options.items():
            written = f'"{value}"' if isinstance(value, str) else value
            keywords.append(f"{name}=" if value is None else f"{name}={written}")
        return self.sentence.replace("{}", " and ".join(keywords))


class PywireError(ValueError):
    """The base of all of pywire's errors."""

    def __init__(self, reason: str, path: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.path = path
        self.file = ""
        self.record: int | None = None
        """In a stream, the index of the record at fault."""
        self.advice: list[Advice] = []

    def advise(self: _E, *advice: Advice) -> _E:
        """Add ways to go on, and return this error."""
        self.advice += advice
        return self

    def add_remark(self, remark: str) -> None:
        """Add a further fact to the reason, such as what the file seems to be."""
        self.reason = _continued(self.reason, remark, "Also,")

    def within(self, step: str) -> None:
        """Record that the fault lies inside `step`, such as `node[12]`."""
        self.path = f"{step}.{self.path}" if step and self.path else step or self.path

    def places(self) -> list[str]:
        """Where the fault is, from the outside in."""
        return [printable(self.path)] if self.path else []

    def __str__(self) -> str:
        record = [] if self.record is None else [f"record {self.record}"]
        places = ", ".join([*record, *self.places()])
        text = ": ".join(filter(None, [printable(self.file), places, self.reason]))
        if not self.advice:
            return text
        return _continued(text, ", or ".join(map(str, self.advice)), "Otherwise")


class DecodeError(PywireError):
    """Bytes that are not a message."""

    def __init__(self, reason: str, offset: int = 0, path: str = "") -> None:
        super().__init__(reason, path)
        self.offset = offset

    def places(self) -> list[str]:
        return [f"offset {self.offset}", *super().places()]


class WrongFileError(DecodeError):
    """A file that as a whole is something else, so that no offset is to blame."""

    def places(self) -> list[str]:
        return []


class ParseError(PywireError):
    """Text or JSON that is not a message. Lines and columns count characters, from 1."""

    def __init__(self, reason: str, line: int = 1, column: int = 1, path: str = "") -> None:
        super().__init__(reason, path)
        self.line = line
        self.column = column
        self.excerpt = ""

    def locate(self, source: str, position: int) -> None:
        """Point the error at `source[position]`."""
        self.line, self.column, self.excerpt = locate(source, position)

    def places(self) -> list[str]:
        return [f"{self.line}:{self.column}", *super().places()]

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.excerpt}".rstrip()


class UnknownNameError(ParseError):
    """A name that the schema lacks, as in text from a newer schema. A reader can skip these."""


class EncodeError(PywireError):
    """An object that cannot be written as it stands."""


class UnknownFieldsError(EncodeError):
    """Unknown fields, which the format cannot hold. A writer can be told to drop them."""

    def __init__(self, reason: str, path: str = "", number: int = 0) -> None:
        super().__init__(reason, path)
        self.number = number
        """The number of the first unknown field."""
        self.advise(Advice("pass {} to leave such fields out", drop_unknown=True))


class SchemaError(PywireError):
    """A faulty declaration. One that comes from a `.proto` has its file, line and column."""

    def __init__(self, reason: str, file: str = "", line: int = 0, column: int = 0) -> None:
        super().__init__(reason)
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        position = f":{self.line}:{self.column}" if self.line else ""
        return ": ".join(filter(None, [printable(self.file) + position, self.reason]))


def _continued(text: str, clause: str, opening: str) -> str:
    """`text`, a semicolon and `clause`. After a question mark, `opening` starts a new sentence."""
    return f"{text} {opening} {clause}" if text.endswith("?") else f"{text}; {clause}"


def printable(text: str) -> str:
    """Escape whatever a terminal would act on, or would not show."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shown(value: object) -> str:
    """A value as a message quotes it: short, and safe to print."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"an integer of {value.bit_length()} bits"
    if isinstance(value, (str, bytes)) and len(value) > _SHOWN_LENGTH:
        return f"{value[:_SHOWN_LENGTH]!r}..."
    if value is None or isinstance(value, (int, float, str, bytes)):
        return repr(value)
    if is_googles(value):
        return _shown_as_googles(value)
    if isinstance(value, type):
        return f"the class {value.__qualname__}"
    if type(dimensions := getattr(value, "ndim", 0)) is int and dimensions > 1:
        return f"an array of {dimensions} dimensions"
    package = "numpy." if type(value).__module__ == "numpy" else ""  # It has a `bool` of its own.
    return f"an object of type {package}{type(value).__qualname__}"


def is_googles(value: object) -> bool:
    """Whether `value` is a message or a message class of Google's package, as in a `_pb2`."""
    cls = value if isinstance(value, type) else type(value)
    return any(
        (base.__module__, base.__name__) == ("google.protobuf.message", "Message")
        for base in cls.__mro__
    )


def _shown_as_googles(value: object) -> str:
    """Such an object has the same name as the expected one, so its name alone explains nothing."""
    if isinstance(value, type):
        found = f"the class {value.__name__} of Google's protobuf package"
        return f"{found} (load_descriptor_set(cls.DESCRIPTOR.file) gives pywire's classes)"
    found = f"an object of type {type(value).__name__} of Google's protobuf package"
    return f"{found} (decode(cls, message.SerializeToString()) converts it to pywire's class)"


def subscript(key: object) -> str:
    """The part of a path that picks a list index or a map key."""
    if isinstance(key, str):
        return '["' + printable(key.replace("\\", "\\\\").replace('"', '\\"')) + '"]'
    if isinstance(key, bool):
        return "[true]" if key else "[false]"
    return f"[{shown(key)}]"


def suggestion(name: str, known: list[str]) -> str:
    """`; did you mean ...?` if one of `known` is close to `name`, else nothing."""
    import difflib

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name[:200].lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[close[0]]!r}?" if close else ""


def no_such_field(owner: str, name: object, known: Iterable[str]) -> str:
    """The reason for a field name that the message type `owner` lacks, with a suggestion."""
    hint = suggestion(name, list(known)) if isinstance(name, str) else ""
    return f"{owner} has no field {shown(name)}{hint}"


def several_members(oneof: str | None, members: Iterable[str]) -> str:
    """The reason for a oneof of which all these members are set."""
    return f"expected at most one member of the oneof {oneof!r}, found {' and '.join(members)}"


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 byte", "2 bytes"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def locate(source: str, position: int) -> tuple[int, int, str]:
    """The line and column of `source[position]`, and that line with a caret beneath it."""
    start = source.rfind("\n", 0, position) + 1
    first = max(start, position - _SHOWN_LENGTH)
    before = printable(source[first:position].replace("\t", " "))
    after = source[position : position + _SHOWN_LENGTH].partition("\n")[0].rstrip("\r")
    line = ("..." if first > start else "") + before
    excerpt = "  " + line + printable(after.replace("\t", " ")) + "\n  " + " " * len(line) + "^"
    return source.count("\n", 0, position) + 1, position - start + 1, excerpt
