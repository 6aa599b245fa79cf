"""Finding the elements of a repeated field in a binary file, without decoding the whole message.

The walk enters each sub-message on the path by reading only its tag and length. Other fields are
skipped. So memory holds one chunk or one element, and the file may have any size. That is also why
this module cannot use `wire.iter_spans`, which needs all of a message in memory.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence

import pywire
from pywire.errors import DecodeError, SchemaError
from pywire.files.diagnosis.evidence import wrong_wire_type
from pywire.files.document import read_message
from pywire.files.errors import MisfitError
from pywire.files.framing.records import Run
from pywire.files.options import ReadOptions
from pywire.files.raw_bytes.chunks import Chunks
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.path_access import values_at
from pywire.model.paths import Step, parse_path, path_text
from pywire.model.schema import full_name
from pywire.wire import WireType, encode_tag, read_span, read_tag, read_varint
from pywire.wire.limits import too_large

_LONGEST_HEADER = 15
"""A tag has at most 5 bytes, and the length or varint after it has at most 10."""
_NO_END = sys.maxsize


def element_path(cls: type[Message], path: str) -> tuple[tuple[Step, ...], type[Message]]:
    """Parse a path that leads to a list of messages. Return its steps and the elements' class."""
    steps = parse_path(cls, path)
    field, key = steps[-1]
    is_collection = field and (field.repeated or field.entry)
    if not (field and field.message and is_collection and key is None):
        raise SchemaError(f"expected the path of a list of messages, found {path_text(steps)}")
    for step in steps:
        if step.field and step.field.repeated and isinstance(step.key, int) and step.key < 0:
            raise SchemaError(f"{step} counts from the end, which is not known while reading")
    return steps, field.message


class ElementFinder:
    """Finds the elements at a field path in one binary message, which is read chunk by chunk."""

    def __init__(self, chunks: Chunks, options: ReadOptions) -> None:
        self._chunks = chunks
        self._options = options
        self._data = b""  # The buffer.
        self._position = 0  # The next byte to read in the buffer.
        self._offset = 0  # Where the buffer starts in the file.
        self._count = 0  # The number of elements found so far.
        self._misfit: MisfitError | None = None

    def runs(self, cls: type[Message], steps: Sequence[Step]) -> Iterator[Run]:
        """Yield the encoded elements at a path, many at a time, as records numbered from 0."""
        try:
            self._skip(self._options.skip_bytes, 0)
            yield from self._message(cls, steps, _NO_END)
            # No element was found, and a field had the wrong wire type, so `cls` is probably the
            # wrong type. Raise, instead of reporting that the list is empty.
            if self._misfit and not self._count:
                raise self._misfit
        except DecodeError as error:
            error.record = self._count
            raise

    @property
    def _here(self) -> int:
        return self._offset + self._position

    def _message(self, cls: type[Message], steps: Sequence[Step], end: int) -> Iterator[Run]:
        """Yield the elements at `steps` in the message that goes from here to the offset `end`."""
        field, key = steps[0]
        assert field
        # Most sub-messages can be walked without decoding them. Three kinds must be decoded whole:
        # a map entry, a group (which has no length), and an element that is chosen by its name.
        can_walk_into = not (field.entry or field.group or isinstance(key, str))
        is_last = can_walk_into and len(steps) == 1
        tag, index = encode_tag(field.number, WireType.LEN), -1
        wanted_index = key if field.repeated and isinstance(key, int) else None
        while self._here < end:
            if is_last:
                run = self._buffered_elements(tag, end)
                if run.contents:
                    yield run
                    continue
            if not self._fill_buffer(1):
                if end == _NO_END:
                    return
                raise DecodeError(f"cut short: expected {end - self._here} more bytes", self._here)
            start = self._here
            number, wire_type, header, size = self._next_field(end)
            self._check_wire_type(cls, number, wire_type)
            is_on_path = number == field.number and wire_type is field.wire_type
            if is_on_path:
                index += 1
            if not is_on_path or wanted_index not in (None, index):
                self._skip(header + size, start)
            elif not can_walk_into:
                # These bytes hold only the wanted element, so its index no longer applies.
                step = Step(field, key if wanted_index is None else None)
                yield self._decoded(cls, [step, *steps[1:]], self._take(header + size), start)
            elif is_last:
                self._position += header
                yield self._run([start + header], [self._take(size)])
            else:
                self._position += header
                try:
                    yield from self._message(field.type, steps[1:], self._here + size)
                except DecodeError as error:
                    error.within(field.step(index if field.repeated else None))
                    raise

    def _buffered_elements(self, tag: bytes, end: int) -> Run:
        """Take the next elements, as long as they follow each other and are wholly in the buffer.

        This is the hot loop, so it reads lengths of one or two bytes by itself.
        """
        data, position, offset = self._data, self._position, self._offset
        limit, max_size = min(len(data), end - offset), self._options.max_size
        places, contents = [], []
        while position + _LONGEST_HEADER <= limit and data.startswith(tag, position):
            start = position + len(tag) + 1
            size = data[start - 1]
            if size > 0x7F:
                # A length of three or more bytes (16 kB and up) is left for `_message` to read.
                if data[start] > 0x7F:
                    break
                size, start = size & 0x7F | data[start] << 7, start + 1
            if start + size > limit or size > max_size:
                break
            position = start + size
            places.append(offset + start)
            contents.append(data[start:position])
        self._position = position
        return self._run(places, contents)

    def _next_field(self, end: int) -> tuple[int, WireType, int, int]:
        """Return the next field's number, wire type, header size and value size, without moving on.

        The header is the tag, together with the length if the field has one.
        """
        while True:
            data, position = self._data, self._position
            limit = min(len(data), end - self._offset)
            is_group = data[position] & 7 == WireType.SGROUP
            try:
                number, wire_type, start = read_tag(data, position, limit)
                if wire_type is not WireType.LEN:
                    stop = read_span(data, position, limit, self._options.max_depth).end
                    return number, wire_type, start - position, stop - start
                size, after = read_varint(data, start, limit, what="length")
                break
            except DecodeError as error:
                # The error may only mean that the buffer ends inside this field, so read more and
                # try again. A group (a sub-message closed by an end tag) does not state its length,
                # so for a group the buffer is doubled until it holds the end tag.
                held = len(data) - position
                enough = self._options.max_size if is_group else _LONGEST_HEADER
                error.offset += self._offset
                if limit < len(data) or held >= enough:
                    raise
                self._fill_buffer(2 * held if is_group else held + 1)
                if len(self._data) - self._position == held:
                    raise
        if size > (remaining := end - self._offset - after):
            raise DecodeError(f"{size} bytes declared, {remaining} remain", self._offset + start)
        return number, wire_type, after - position, size

    def _check_wire_type(self, cls: type[Message], number: int, wire_type: WireType) -> None:
        """Raise if a field has the wrong wire type.

        With the option `force`, save the first such error instead. The method `runs` raises the
        saved error at the end if no element was found.
        """
        field: Field | None = cls.__schema__.by_number.get(number)
        if field is None or wire_type is field.wire_type:
            return
        if self._misfit or (field.packable and wire_type is WireType.LEN):
            return
        error = wrong_wire_type(field, wire_type, self._here)
        error.reason = f"not a {full_name(cls)}: {error.reason}"
        if not self._options.force:
            raise error
        error.advice = []
        self._misfit = error

    def _decoded(self, cls: type[Message], steps: Sequence[Step], field: bytes, start: int) -> Run:
        """Decode one whole field, find the elements at `steps` in it, and return them encoded."""
        options = self._options
        try:
            holder = read_message(cls, field, "binary", options)
        except DecodeError as error:
            error.offset += start
            raise
        elements = values_at(holder, steps)
        contents = [pywire.encode(e, partial=True, max_depth=options.max_depth) for e in elements]
        return self._run([start] * len(contents), contents)

    def _run(self, places: list[int], contents: list[bytes]) -> Run:
        self._count += len(contents)
        return Run(self._count - len(contents), places, contents)

    def _fill_buffer(self, size: int) -> bool:
        """Read until the buffer has the next `size` bytes.

        Return `False` if the file ends first.
        """
        held = len(self._data) - self._position
        if held < size:
            pieces = [self._data[self._position :]]
            while held < size and (chunk := self._chunks.take()):
                pieces.append(chunk)
                held += len(chunk)
            self._data, self._offset, self._position = b"".join(pieces), self._here, 0
        return held >= size

    def _take(self, size: int) -> bytes:
        if size > self._options.max_size:
            raise DecodeError(too_large(size, self._options.max_size), self._here)
        if not self._fill_buffer(size):
            found = len(self._data) - self._position
            raise DecodeError(f"cut short: expected {size} bytes, found {found}", self._here)
        self._position += size
        return self._data[self._position - size : self._position]

    def _skip(self, size: int, start: int) -> None:
        """Skip `size` bytes, a chunk at a time. An error gets `start` as its offset."""
        end = self._here + size
        while self._offset + len(self._data) < end:
            self._position = len(self._data)
            if not self._fill_buffer(1):
                raise DecodeError(f"cut short: expected {end - self._here} more bytes", start)
        self._position = end - self._offset
