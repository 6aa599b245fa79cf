"""Walks the descriptor of a file, and finds the position and the comments of each declaration."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pywire.proto.linking.symbols import qualified
from pywire.schemas.google import FileDescriptorProto, SourceCodeInfo

_NAMED_CHILDREN = (
    "message_type nested_type enum_type service field extension oneof_decl value method"
)


class PlacedNode(NamedTuple):
    """A file's descriptor or a value inside it, with its full name and its place in the file."""

    descriptor: Any
    name: str
    """The full name. A node with no name, such as a range, has the name of its parent.

    An enum member's name includes the enum here, as in `shop.Color.RED`.
    """
    path: tuple[int, ...]
    """The steps from the file to the node, as in `SourceCodeInfo.Location.path`.

    Each step is a field number and a list index. `(4, 0)` is the file's first message.
    """

    def path_to(self, attribute: str) -> tuple[int, ...]:
        """Return the path of the field `attribute` of this node's descriptor."""
        return (*self.path, self.descriptor.__schema__.by_attribute[attribute].number)

    def children(self, attributes: str = _NAMED_CHILDREN) -> Iterator[PlacedNode]:
        """Yield the elements of some lists of the descriptor.

        `attributes` names the lists, separated by spaces. A list that the descriptor lacks is
        skipped.
        """
        for attribute in attributes.split():
            for index in range(len(getattr(self.descriptor, attribute, ()))):
                yield self._child(attribute, index)

    def add(self, attribute: str, descriptor: object) -> PlacedNode:
        """Append `descriptor` to the list `attribute` of this node, and return the new child."""
        elements = getattr(self.descriptor, attribute)
        elements.append(descriptor)
        return self._child(attribute, len(elements) - 1)

    def walk(self) -> Iterator[PlacedNode]:
        """Yield each named declaration inside this node, at any depth, parents first."""
        for part in self.children():
            yield part
            yield from part.walk()

    def _child(self, attribute: str, index: int) -> PlacedNode:
        element = getattr(self.descriptor, attribute)[index]
        name = qualified(self.name, element.name) if hasattr(element, "name") else self.name
        return PlacedNode(element, name, (*self.path_to(attribute), index))


class Outline:
    """The descriptor of a file, with an index of the positions and comments that it records."""

    def __init__(self, file: FileDescriptorProto) -> None:
        self.top = PlacedNode(file, file.package or "", ())
        self.locations: dict[tuple[int, ...], list[SourceCodeInfo.Location]] = defaultdict(list)
        """The locations for each path.

        A list, such as the reserved numbers, has a location for each statement that adds to it.
        """
        if file.source_code_info:
            for location in file.source_code_info.location:
                self.locations[tuple(location.path)].append(location)

    def location(self, path: tuple[int, ...]) -> SourceCodeInfo.Location:
        """Return the first location for `path`, or an empty location if the file records none."""
        found = self.locations[path]
        return found[0] if found else SourceCodeInfo.Location()


def start_of(location: SourceCodeInfo.Location) -> list[int]:
    """Return the line and the column where a location starts, or `[0, 0]` if they are unknown."""
    return location.span[:2] or [0, 0]


def comment_lines(comment: str | None) -> list[str]:
    """Return the lines of a comment, without the space after `//` or the second star of `/**`."""
    text = re.sub(r"\A\*[ \t]*\n|\A\*(?=\s)", "", comment or "")
    lines = text.expandtabs(4).rstrip().lstrip("\r\n").split("\n")
    return [line.rstrip().removeprefix(" ") for line in lines] if any(lines) else []
