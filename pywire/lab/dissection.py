"""Find the meaning of each field in some bytes.

A schema gives the meaning if there is one. Otherwise the meaning is guessed from the bytes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pywire.binary.packed import read_packed_values
from pywire.binary.schemaless import PayloadKind, is_all_printable, is_text, judge_payloads
from pywire.errors import DecodeError, shown
from pywire.lab.literals import FIXED_BITS
from pywire.lab.parts import Part, read_parts
from pywire.lab.reader_effects import match_with_fields
from pywire.lab.type_guesser import LARGEST_SAMPLED_PAYLOAD, TypeGuesser
from pywire.model.declarations import Declaration, optional
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES, STRING, UINT32
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH, Buffer, WireType
from pywire.wire.limits import TOO_DEEP


@dataclass(kw_only=True)
class _MessageSetItem(Message, name="MessageSet.Item"):
    type_id: int | None = optional(2, UINT32)
    message: bytes | None = optional(3, BYTES)


def as_bytes(data: Buffer) -> bytes:
    """Return any bytes-like object as `bytes`. Raise a `DecodeError` for other objects."""
    try:
        return data if isinstance(data, bytes) else memoryview(data).tobytes()
    except (TypeError, ValueError):
        raise DecodeError(f"expected bytes, found {shown(data)}") from None


def payload_of(data: bytes, part: Part) -> memoryview:
    """Return a view of a part's bytes after its tag and any length."""
    return memoryview(data)[part.payload_start : part.stop]


def as_message(data: bytes, part: Part) -> list[Part] | None:
    """Return the fields in a part's payload, or `None` if the payload is not a message.

    If the payload is cut short, its last field may be incomplete. An empty payload, or a payload
    that is nested too deeply, gives `None`.
    """
    if part.depth >= MAX_DEPTH or part.payload_start == part.stop:
        return None
    parts = read_parts(data, part.payload_start, part.stop, MAX_DEPTH - part.depth - 1)
    if parts[0].wire_type is None:
        return None
    must_be_valid = parts if part.is_well_formed else parts[:-1]
    return parts if all(inner.is_well_formed for inner in must_be_valid) else None


def packed_values(data: bytes, part: Part) -> list[Any] | None:
    """Return the elements of a valid packed list, or `None` for any other part."""
    field = part.field
    if field and field.scalar and field.packable and part.has_length and not part.fault:
        return read_packed_values(field.scalar, data, part.payload_start, part.stop)
    return None


class Dissection:
    """The parts of one message. A payload is examined ("opened") only when a caller reaches it.

    With no schema, `guesser` guesses the types of fields. By default its only sample is this
    message.

    `for_page` adds two things that only the HTML page shows, and only where there is no schema. A
    payload that could be a message has its fields read even if it is more likely a string or bytes.
    And parts that have the same field number get their index as their `key`.
    """

    def __init__(
        self,
        data: bytes,
        cls: type[Message] | None,
        guesser: TypeGuesser | None = None,
        for_page: bool = False,
    ) -> None:
        self.data = data
        self._cls = cls
        self._guesser = guesser or TypeGuesser(lambda: [data])
        self._for_page = for_page

    def top(self) -> list[Part]:
        """Return the outermost parts, not yet opened."""
        parts = read_parts(self.data, 0, len(self.data), MAX_DEPTH)
        self._set_context(parts, 0, _fields_of(self._cls), self._guesser)
        return parts

    def walk(self, parts: list[Part], levels: int | None = None) -> Iterator[Part]:
        """Open and yield `parts` in wire order, each followed by the parts inside it.

        This goes down `levels` levels at most, and never below `MAX_DEPTH`. It empties `parts`, so
        that a part is freed once it has been seen.
        """
        parts.reverse()
        stack = [parts]
        while stack:
            if not stack[-1]:
                stack.pop()
                continue
            part = stack[-1].pop()
            self.open(part)
            if len(stack) == levels:
                part.children = None
            yield part
            if part.children:
                stack.append(part.children[::-1])

    def open(self, part: Part) -> None:
        """Work out the meaning of a part's value, and store the result on the part.

        This sets `kind` and `children`. It sets `fault` if the value is invalid for the field's
        type, such as a string that is not UTF-8.
        """
        if part.is_open or part.wire_type is None:
            return
        # If a singular message field occurs several times, a decoder merges the occurrences. So the
        # fields of all the occurrences are treated here as the fields of one message.
        children: list[Part] = []
        for occurrence in part.merged_parts or [part]:
            occurrence.is_open = True
            self._read_value(occurrence)
            children += occurrence.children or ()
        if children:
            assert part.guesser
            guesser = part.guesser.for_field(part.number, part.wire_type)
            self._set_context(children, part.depth + 1, self._fields_inside(part), guesser)
            if part.field and part.field.entry:
                for member in children:
                    member.is_in_entry = True

    def _set_context(
        self, parts: list[Part], depth: int, fields: dict[int, Field] | None, guesser: TypeGuesser
    ) -> None:
        """Set the `depth`, `guesser` and `key` of each part of one message.

        `fields` has the schema's fields by number, and each part is matched with its field. With no
        schema, `fields` is `None`.
        """
        for part in parts:
            part.depth, part.guesser = depth, guesser
        if fields is not None:
            match_with_fields(self.data, parts, fields)
        elif self._for_page:
            _index_repeated_numbers(parts)

    def _read_value(self, part: Part) -> None:
        field = part.field
        if part.wire_type is WireType.SGROUP:
            part.kind = "message"
        elif not part.has_length:
            if field is None and part.wire_type in FIXED_BITS and part.guesser:
                guess = part.guesser.guess(part.number, part.wire_type)
                part.guessed_scalar = guess.scalar if guess else None
        elif field is None:
            self._guess_payload(part)
        elif field.entry or field.message:
            part.kind = "message"
            if part.depth < MAX_DEPTH:
                levels_left = MAX_DEPTH - part.depth - 1
                part.children = read_parts(self.data, part.payload_start, part.stop, levels_left)
            else:
                part.fault = DecodeError(TOO_DEEP, part.start)
        elif part.is_well_formed:
            part.fault = self._fault_in_scalars(part, field)

    def _guess_payload(self, part: Part) -> None:
        part.kind = self._likeliest_kind(part)
        if part.kind == "message" or self._for_page:
            part.children = as_message(self.data, part)
        if part.kind == "message" and part.children is None:
            part.kind_is_from_samples = False
            part.kind = "string" if is_text([payload_of(self.data, part)]) else "bytes"

    def _likeliest_kind(self, part: Part) -> PayloadKind:
        """Guess whether a payload is a string, a message or bytes.

        First ask the guesser, which looks at all sampled values of the same field. If the guesser
        has no answer, guess from this payload alone. This may also set the part's
        `kind_is_from_samples` and `guessed_scalar`.
        """
        assert part.guesser
        payload = payload_of(self.data, part)
        guess = part.guesser.guess(part.number, WireType.LEN)
        if guess and guess.kind == "message":
            part.kind_is_from_samples = True
            return "message"
        # `judge_payloads` would not recognise a message that is cut short.
        if not part.is_well_formed:
            return "string" if is_all_printable(payload) else "message"
        if guess is None or len(payload) > LARGEST_SAMPLED_PAYLOAD:
            return judge_payloads([payload], MAX_DEPTH - part.depth - 1)
        part.kind_is_from_samples = guess.kind == "string" or guess.scalar is not None
        if guess.kind == "string":
            return "string" if is_text([payload]) else "bytes"
        part.guessed_scalar = guess.scalar
        return "string" if is_all_printable(payload) and not guess.scalar else "bytes"

    def _fault_in_scalars(self, part: Part, field: Field) -> DecodeError | None:
        """Return the fault in a string or a packed list, if there is one."""
        try:
            packed_values(self.data, part)
            if field.scalar is STRING:
                STRING.from_raw(self.data[part.payload_start : part.stop])
        except DecodeError as error:
            return error
        except UnicodeDecodeError as error:
            offset = part.payload_start + error.start
            return DecodeError(f"expected UTF-8, found the byte {self.data[offset]:#04x}", offset)
        return None

    def _fields_inside(self, part: Part) -> dict[int, Field] | None:
        """Return the fields, by number, of the message in `part`, or `None` with no schema."""
        if part.field is None:
            return None
        if part.field.entry:
            return dict(enumerate(part.field.entry, 1))
        if part.field.message is not _MessageSetItem:
            return _fields_of(part.field.message)
        # A MessageSet is an old encoding of extensions. In each item, field 2 holds the number of
        # an extension, and field 3 holds the message of that extension.
        fields = _MessageSetItem.__schema__.by_number
        extensions = part.field.owner.__schema__.by_number
        for member in part.children or ():
            if (member.number, member.wire_type) == (2, WireType.VARINT):
                return fields | {3: extensions.get(member.value, fields[3])}
        return fields


def _index_repeated_numbers(parts: list[Part]) -> None:
    """Where several parts have the same field number, set their keys to 0, 1, 2 and so on."""
    totals = Counter([part.number for part in parts])
    seen: Counter[int] = Counter()
    for part in parts:
        if totals[part.number] > 1:
            part.key = seen[part.number]
            seen[part.number] += 1


def _fields_of(cls: type[Message] | None) -> dict[int, Field] | None:
    if cls is None:
        return None
    schema = schema_of(cls)
    if schema.message_set:
        return {1: Field(cls, "item", Declaration("repeated", 1, _MessageSetItem, group=True))}
    return schema.by_number
