"""What the parts of some bytes mean: by a schema where there is one, and else by their looks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pywire.binary.packed import unpack
from pywire.binary.schemaless import PayloadKind, is_one_line, is_text, judge_payloads
from pywire.errors import DecodeError, shown
from pywire.lab.learning import LARGEST_SAMPLED_PAYLOAD, Samples
from pywire.lab.literals import FIXED_BITS
from pywire.lab.parts import Part, read_parts
from pywire.lab.reader_effects import match_with_fields
from pywire.model.declarations import Declaration, optional
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES, STRING, UINT32
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH, Buffer, WireType
from pywire.wire.limits import TOO_DEEP


@dataclass(kw_only=True)
class _Item(Message, name="MessageSet.Item"):
    type_id: int | None = optional(2, UINT32)
    message: bytes | None = optional(3, BYTES)


def as_bytes(data: Buffer) -> bytes:
    """Any bytes-like object as `bytes`."""
    try:
        return data if isinstance(data, bytes) else memoryview(data).tobytes()
    except (TypeError, ValueError):
        raise DecodeError(f"expected bytes, found {shown(data)}") from None


def payload_of(data: bytes, part: Part) -> memoryview:
    """The bytes of a part after its tag and any length. They are not copied."""
    return memoryview(data)[part.payload : part.stop]


def as_message(data: bytes, part: Part) -> list[Part] | None:
    """The fields of a payload that could be a message or, if it is cut short, the start of one."""
    if part.depth >= MAX_DEPTH or part.payload == part.stop:
        return None
    parts = read_parts(data, part.payload, part.stop, MAX_DEPTH - part.depth - 1)
    complete = parts if part.whole else parts[:-1]
    return parts if parts[0].number and all(inner.whole for inner in complete) else None


def packed_values(data: bytes, part: Part) -> list[Any] | None:
    """The elements of a sound packed field, or `None` for anything else."""
    field = part.field
    if field and field.scalar and field.packable and part.has_length and not part.fault:
        return unpack(field.scalar, data, part.payload, part.stop)
    return None


class Dissection:
    """The parts of one message. Each payload is opened only when it is reached.

    `samples` has the messages to learn from, if there are more than this one. With `alternatives`,
    a payload that could be a message is opened even if it is likelier to be something else.
    """

    def __init__(
        self,
        data: bytes,
        cls: type[Message] | None,
        samples: Samples | None = None,
        alternatives: bool = False,
    ) -> None:
        self.data = data
        self._cls = cls
        self._samples = samples or Samples(lambda: [data])
        self._alternatives = alternatives

    def top(self) -> list[Part]:
        """The outermost parts, not yet opened."""
        parts = read_parts(self.data, 0, len(self.data), MAX_DEPTH)
        self._place(parts, 0, _fields_of(self._cls), self._samples)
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
                part.inside = None
            yield part
            if part.inside:
                stack.append(part.inside[::-1])

    def open(self, part: Part) -> None:
        """Settle what a part holds: its `kind`, the parts `inside` it, or a `fault` of its type."""
        if part.is_open or part.wire_type is None:
            return
        # A reader merges the copies of a sub-message, so their fields count as one message's.
        inside: list[Part] = []
        for copy in part.copies or [part]:
            copy.is_open = True
            self._read_value(copy)
            inside += copy.inside or ()
        if inside:
            assert part.samples
            samples = part.samples.inside(part.number, part.wire_type)
            self._place(inside, part.depth + 1, self._fields_inside(part), samples)
            if part.field and part.field.entry:
                for member in inside:
                    member.is_in_entry = True

    def _place(
        self, parts: list[Part], depth: int, fields: dict[int, Field] | None, samples: Samples
    ) -> None:
        """Tell the parts of one message where they stand. `fields` is `None` with no schema."""
        for part in parts:
            part.depth, part.samples = depth, samples
        if fields is not None:
            match_with_fields(self.data, parts, fields)
            return
        totals = Counter([part.number for part in parts])
        seen: Counter[int] = Counter()
        for part in parts:
            if totals[part.number] > 1:
                part.key = seen[part.number]
                seen[part.number] += 1

    def _read_value(self, part: Part) -> None:
        field = part.field
        if part.wire_type is WireType.SGROUP:
            part.kind = "message"
        elif not part.has_length:
            if field is None and part.wire_type in FIXED_BITS and part.samples:
                hint = part.samples.hint(part.number, part.wire_type)
                part.guessed_scalar = hint.scalar if hint else None
        elif field is None:
            self._guess_payload(part)
        elif field.entry or field.message:
            part.kind = "message"
            if part.depth < MAX_DEPTH:
                levels_left = MAX_DEPTH - part.depth - 1
                part.inside = read_parts(self.data, part.payload, part.stop, levels_left)
            else:
                part.fault = DecodeError(TOO_DEEP, part.start)
        elif part.whole:
            part.fault = self._fault_in_scalars(part, field)

    def _guess_payload(self, part: Part) -> None:
        part.kind = self._likeliest_kind(part)
        if part.kind == "message" or self._alternatives:
            part.inside = as_message(self.data, part)
        if part.kind == "message" and part.inside is None:
            part.is_learnt = False
            part.kind = "string" if is_text([payload_of(self.data, part)]) else "bytes"

    def _likeliest_kind(self, part: Part) -> PayloadKind:
        """The kind that the field's other values suggest, or else that of this payload alone."""
        assert part.samples
        payload = payload_of(self.data, part)
        hint = part.samples.hint(part.number, WireType.LEN)
        if hint and hint.kind == "message":
            part.is_learnt = True
            return "message"
        if not part.whole:  # The judge would find no message in a payload that is cut short.
            return "string" if is_one_line(payload) else "message"
        if hint is None or len(payload) > LARGEST_SAMPLED_PAYLOAD:
            return judge_payloads([payload], MAX_DEPTH - part.depth - 1)
        part.is_learnt = hint.kind == "string" or hint.scalar is not None
        if hint.kind == "string":
            return "string" if is_text([payload]) else "bytes"
        part.guessed_scalar = hint.scalar
        return "string" if is_one_line(payload) and not hint.scalar else "bytes"

    def _fault_in_scalars(self, part: Part, field: Field) -> DecodeError | None:
        """The fault in a string or a packed list, if there is one."""
        try:
            packed_values(self.data, part)
            if field.scalar is STRING:
                STRING.from_raw(self.data[part.payload : part.stop])
        except DecodeError as error:
            return error
        except UnicodeDecodeError as error:
            offset = part.payload + error.start
            return DecodeError(f"expected UTF-8, found the byte {self.data[offset]:#04x}", offset)
        return None

    def _fields_inside(self, part: Part) -> dict[int, Field] | None:
        if part.field is None:
            return None
        if part.field.entry:
            return dict(enumerate(part.field.entry, 1))
        if part.field.message is not _Item:
            return _fields_of(part.field.message)
        # An item of a MessageSet names its extension by a type id.
        fields = _Item.__schema__.by_number
        extensions = part.field.owner.__schema__.by_number
        for member in part.inside or ():
            if (member.number, member.wire_type) == (2, WireType.VARINT):
                return fields | {3: extensions.get(member.value, fields[3])}
        return fields


def _fields_of(cls: type[Message] | None) -> dict[int, Field] | None:
    if cls is None:
        return None
    schema = schema_of(cls)
    if schema.message_set:
        return {1: Field(cls, "item", Declaration("repeated", 1, _Item, group=True))}
    return schema.by_number
