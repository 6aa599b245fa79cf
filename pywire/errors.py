"""The errors that pywire raises for bad input or a bad object, and their common texts.

An error has a reason, which says what is wrong, and may have a path, which says in which field. A
path looks like `node[12].attr["value"].tensor`. Readers and writers do not track the path as they
go. When an error is raised, each enclosing message catches it, adds its own step with `within`, and
raises it again. So paths cost nothing while there is no error.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

_E = TypeVar("_E", bound="PywireError")

_SHOWN_LENGTH = 60


class Advice:
    """A suggestion of what to do about an error: a sentence, and the options that replace its `{}`.

    `Advice("pass {} to read it anyway", force=True)` reads "pass force=True to read it anyway". The
    command line writes `--force` there. If an option's value is `None`, only its name is shown.
    """

    def __init__(self, sentence: str, **options: str | int | None) -> None:
        self.sentence = sentence
        self.options = options

    def __str__(self) -> str:
        keywords = []
        for name, value in self.options.items():
            if value is None:
                keywords.append(f"{name}=")
            elif isinstance(value, str):
                keywords.append(f'{name}="{value}"')
            else:
                keywords.append(f"{name}={value}")
        return self.sentence.replace("{}", " and ".join(keywords))


class PywireError(ValueError):
    """The base of all of pywire's errors."""

    def __init__(self, reason: str, path: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.path = path
        self.file = ""
        self.record: int | None = None
        """In a stream, the index of the record (the message) that has the error."""
        self.advice: list[Advice] = []

    def advise(self: _E, *advice: Advice) -> _E:
        """Add suggestions of what to do about this error, and return the error."""
        self.advice += advice
        return self

    def add_remark(self, remark: str) -> None:
        """Add a further fact to the reason, such as what the file seems to be."""
        self.reason = _continued(self.reason, remark, "Also,")

    def within(self, step: str) -> None:
        """Put `step`, such as `node[12]`, at the front of the path. An empty step adds nothing."""
        if not self.path:
            self.path = step
        elif step:
            self.path = f"{step}.{self.path}"

    def places(self) -> list[str]:
        """Return the phrases that say where the error is, such as an offset and a path."""
        return [printable(self.path)] if self.path else []

    def __str__(self) -> str:
        places = self.places()
        if self.record is not None:
            places = [f"record {self.record}", *places]
        text = ": ".join(filter(None, [printable(self.file), ", ".join(places), self.reason]))
        if not self.advice:
            return text
        return _continued(text, ", or ".join(map(str, self.advice)), "Otherwise")


class DecodeError(PywireError):
    """The bytes are not a valid message. `offset` is the position of the first bad value."""

    def __init__(self, reason: str, offset: int = 0, path: str = "") -> None:
        super().__init__(reason, path)
        self.offset = offset

    def places(self) -> list[str]:
        return [f"offset {self.offset}", *super().places()]


class WrongFileError(DecodeError):
    """The whole file is of another kind than expected, so the error shows no offset."""

    def places(self) -> list[str]:
        return []


class ParseError(PywireError):
    """The text or JSON is not a valid message. Lines and columns count characters, from 1."""

    def __init__(self, reason: str, line: int = 1, column: int = 1, path: str = "") -> None:
        super().__init__(reason, path)
        self.line = line
        self.column = column
        self.excerpt = ""

    def locate(self, source: str, position: int) -> None:
        """Set the error's line, column and excerpt to those of `source[position]`."""
        self.line, self.column, self.excerpt = locate(source, position)

    def places(self) -> list[str]:
        return [f"{self.line}:{self.column}", *super().places()]

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.excerpt}".rstrip()


class UnknownNameError(ParseError):
    """The text uses a name that is not in the schema. It may come from a newer schema.

    This error has its own class because a reader can be told to skip such names.
    """


class EncodeError(PywireError):
    """A message cannot be written, for example because a field holds a value of the wrong type."""


class UnknownFieldsError(EncodeError):
    """A message has unknown fields, and the output format cannot hold them.

    Unknown fields were in the decoded bytes but are not in the schema.
    """

    def __init__(self, reason: str, path: str = "", number: int = 0) -> None:
        super().__init__(reason, path)
        self.number = number
        """The number of the first unknown field."""
        self.advise(Advice("pass {} to leave such fields out", drop_unknown=True))


class SchemaError(PywireError):
    """A schema is invalid, or lacks a name that was asked for.

    An error in a `.proto` file has the file, the line and the column.
    """

    def __init__(self, reason: str, file: str = "", line: int = 0, column: int = 0) -> None:
        super().__init__(reason)
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        position = f":{self.line}:{self.column}" if self.line else ""
        return ": ".join(filter(None, [printable(self.file) + position, self.reason]))


def _continued(text: str, clause: str, opening: str) -> str:
    """Join `text` and `clause` with a semicolon.

    If `text` ends in a question mark, start a new sentence with the word `opening` instead.
    """
    return f"{text} {opening} {clause}" if text.endswith("?") else f"{text}; {clause}"


def printable(text: str) -> str:
    """Return `text` with escapes for control characters and other unprintable characters."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shown(value: object) -> str:
    """Describe any value for an error message, in a form that is short and safe to print."""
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
    dimensions = getattr(value, "ndim", 0)
    if type(dimensions) is int and dimensions > 1:
        return f"an array of {dimensions} dimensions"
    # numpy has its own type named `bool`, which would be mistaken for Python's.
    package = "numpy." if type(value).__module__ == "numpy" else ""
    return f"an object of type {package}{type(value).__qualname__}"


def is_googles(value: object) -> bool:
    """Whether `value` is a message or a message class of Google's `protobuf` package."""
    cls = value if isinstance(value, type) else type(value)
    return any(
        (base.__module__, base.__name__) == ("google.protobuf.message", "Message")
        for base in cls.__mro__
    )


def _shown_as_googles(value: object) -> str:
    """Describe a message or class of Google's package, and say how to convert it.

    Its name alone would give a puzzling error such as "expected NodeDef, found NodeDef".
    """
    if isinstance(value, type):
        found = f"the class {value.__name__} of Google's protobuf package"
        return f"{found} (load_descriptor_set(cls.DESCRIPTOR.file) gives pywire's classes)"
    found = f"an object of type {type(value).__name__} of Google's protobuf package"
    return f"{found} (decode(cls, message.SerializeToString()) converts it to pywire's class)"


def subscript(key: object) -> str:
    """Return a list index or a map key as a path shows it, such as `[3]` or `["key"]`."""
    if isinstance(key, str):
        return '["' + printable(key.replace("\\", "\\\\").replace('"', '\\"')) + '"]'
    if isinstance(key, bool):
        return "[true]" if key else "[false]"
    return f"[{shown(key)}]"


def suggestion(name: str, known: list[str]) -> str:
    """Return "; did you mean ...?" if a name in `known` is close to `name`, and otherwise ""."""
    import difflib

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name[:200].lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[close[0]]!r}?" if close else ""


def no_such_field(owner: str, name: object, known: Iterable[str]) -> str:
    """Return the error text for a field that the type `owner` lacks, and suggest a close name."""
    hint = suggestion(name, list(known)) if isinstance(name, str) else ""
    return f"{owner} has no field {shown(name)}{hint}"


def no_such_member(enum: str, name: str, known: Iterable[str]) -> str:
    """Return the error text for a name that `enum` lacks, and suggest a close name from `known`."""
    return f"{enum} has no member {shown(name)}{suggestion(name, list(known))}"


def no_schema_for(type_url: str) -> str:
    """Return the error text for an `Any` message whose `type_url` names an unknown type."""
    return f"no schema is known for the type {shown(type_url)}"


def several_members(oneof: str | None, members: Iterable[str]) -> str:
    """Return the error text for a oneof in which more than one member is set."""
    return f"expected at most one member of the oneof {oneof!r}, found {' and '.join(members)}"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 byte" or "2 bytes"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def locate(source: str, position: int) -> tuple[int, int, str]:
    """Return the line number and column of `source[position]`, and an excerpt to print.

    The excerpt is the text around the position, with a caret under the position on a second line.
    """
    start = source.rfind("\n", 0, position) + 1
    first = max(start, position - _SHOWN_LENGTH)
    before = printable(source[first:position].replace("\t", " "))
    after = source[position : position + _SHOWN_LENGTH].partition("\n")[0].rstrip("\r")
    line = ("..." if first > start else "") + before
    excerpt = "  " + line + printable(after.replace("\t", " ")) + "\n  " + " " * len(line) + "^"
    return source.count("\n", 0, position) + 1, position - start + 1, excerpt
