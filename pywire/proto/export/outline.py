"""Finding one's way in descriptors: what a file declares, where, and with which comments."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pywire.proto.linking.symbols import qualified
from pywire.schemas.google import FileDescriptorProto, SourceCodeInfo

_NAMED_CHILDREN = "message_type nested_type enum_type service field extension oneof_decl value method"


class PlacedNode(NamedTuple):
    """A file, or something in it."""

    descriptor: Any
    name: str
    """Its full name, through the enum for a member. What has none takes that of its scope."""
    path: tuple[int, ...]
    """The way to it from the file: field numbers, each followed by an index if it is a list."""

    def path_to(self, attribute: str) -> tuple[int, ...]:
        """The path of one of the descriptor's fields."""
        return (*self.path, self.descriptor.__schema__.by_attribute[attribute].number)

    def children(self, attributes: str = _NAMED_CHILDREN) -> Iterator[PlacedNode]:
        """The elements of those of these lists that the descriptor has."""
        for attribute in attributes.split():
            for index in range(len(getattr(self.descriptor, attribute, ()))):
                yield self._child(attribute, index)

    def add(self, attribute: str, descriptor: object) -> PlacedNode:
        """Append to one of the descriptor's lists, and return the new part."""
        elements = getattr(self.descriptor, attribute)
        elements.append(descriptor)
        return self._child(attribute, len(elements) - 1)

    def walk(self) -> Iterator[PlacedNode]:
        """All that has a name below this part, outer ones first."""
        for part in self.children():
            yield part
            yield from part.walk()

    def _child(self, attribute: str, index: int) -> PlacedNode:
        element = getattr(self.descriptor, attribute)[index]
        name = qualified(self.name, element.name) if hasattr(element, "name") else self.name
        return PlacedNode(element, name, (*self.path_to(attribute), index))


class Outline:
    """A file, and what is known of its source."""

    def __init__(self, file: FileDescriptorProto) -> None:
        self.top = PlacedNode(file, file.package or "", ())
        self.locations: dict[tuple[int, ...], list[SourceCodeInfo.Location]] = defaultdict(list)
        """A list, such as that of reserved numbers, has one for each statement that adds to it."""
        for location in file.source_code_info.location if file.source_code_info else ():
            self.locations[tuple(location.path)].append(location)

    def location(self, path: tuple[int, ...]) -> SourceCodeInfo.Location:
        """Where a part stands. If that is not known, it has no span and no comments."""
        return next(iter(self.locations[path]), None) or SourceCodeInfo.Location()


def start_of(location: SourceCodeInfo.Location) -> list[int]:
    """The line and the column, for putting things in the order of the source."""
    return location.span[:2] or [0, 0]


def comment_lines(comment: str | None) -> list[str]:
    """The lines of a comment, less the space that usually follows `//` or a star of `/**`."""
    text = re.sub(r"\A\*[ \t]*\n|\A\*(?=\s)", "", comment or "")
    lines = text.expandtabs(4).rstrip().lstrip("\r\n").split("\n")
    return [line.rstrip().removeprefix(" ") for line in lines] if any(lines) else []
