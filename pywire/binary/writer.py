"""Messages to bytes.

A message is its fields, one after another ("Message Structure"). So writing one is

    for attribute, write in steps:
        body += write(values[attribute], depth)

where `model.writing` chooses the steps. This module has the functions for fields that hold many
values, or more fields. `scalar_writers` has the others.
"""

from __future__ import annotations

import sys
from collections.abc import Collection
from functools import cache, partial
from typing import Any

from pywire.binary.message_set import PAYLOAD_NUMBER, item_ends
from pywire.binary.packed import packer
from pywire.binary.pieces import FEW, Encoded, openings_of
from pywire.binary.scalar_writers import Check, Write, scalar_writer
from pywire.binary.unknown import checked_unknown
from pywire.errors import EncodeError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.model.storage import stored
from pywire.model.writing import UNSET_BUT_REQUIRED, Plans, explain_depth, root_schema
from pywire.wire import MAX_DEPTH, MAX_SIZE, WireType, encode_tag
from pywire.wire.limits import TOO_DEEP, too_large


def encode(
    message: Message,
    *,
    deterministic: bool = False,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
) -> bytes:
    """Write a message. One that was decoded keeps its order of fields and map entries.

    `deterministic` writes fields by number and sorts maps. `partial` allows unset required fields.
    """
    schema, writer = root_schema(message), _writer(deterministic, partial)
    try:
        data = _write_fields(schema.derived.get(writer) or writer.plans(schema), message, max_depth)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    if len(data) > MAX_SIZE:
        raise EncodeError(too_large(len(data), MAX_SIZE))
    return data if type(data) is bytes else bytes(data)


def encoded_size(message: Message) -> int:
    """The size of a message that is known to be sound. Its long payloads are not copied."""
    plans = _writer(False, True).plans(root_schema(message))
    return len(_write_fields(plans, message, sys.maxsize))


def _write_fields(plans: Plans[Write], message: Message, depth: int) -> Encoded:
    """Write the fields that are set, each with its own function, and add up the results."""
    values = stored(message)
    # The steps depend only on which attributes are set, so they are worked out once for each case.
    steps = plans.known.get(tuple(values))
    if steps is None:
        steps = plans.make(message)
    body: Encoded = b""
    try:
        for attribute, write in steps:
            body += write(values[attribute], depth)
    except EncodeError as error:
        _blame(error, message, attribute)
        raise
    return body


def _blame(error: EncodeError, message: Message, attribute: str) -> None:
    """Add a singular field to an error's path. A list or a map adds itself, with the index."""
    field = message.__schema__.by_attribute.get(attribute)
    if field and not (field.repeated or field.entry):
        error.within(field.name)


def _index(items: list[Any], item: Any) -> int:
    """Where a loop failed. It keeps no count, so that success pays nothing."""
    return next(index for index, each in enumerate(items) if each is item)


class _Writer:
    """Chooses the function for each field, under one choice of options."""

    def __init__(self, deterministic: bool, partial: bool) -> None:
        self.deterministic = deterministic
        self.partial = partial

    def plans(self, schema: Schema) -> Plans[Write]:
        if self not in schema.derived:
            schema.derived[self] = Plans(
                schema,
                self.field,
                partial(_unknown_writer, schema),
                keep_order=not self.deterministic,
                partial=self.partial,
            )
        plans: Plans[Write] = schema.derived[self]
        return plans

    def field(self, field: Field) -> Write:
        """The function for all that a field holds."""
        if field.entry:
            key, value = (self.element(part, part.check) for part in field.entry)
            return _map_writer(field, key, value, self.deterministic)
        if field.packed:
            return _packed_writer(field)
        if field.repeated and field.message and not field.group:
            return _messages_writer(field, self.plans(field.type.__schema__))
        if field.repeated:
            return _list_writer(field, self.element(field, field.check))
        return self.element(field, partial(self.check_singular, field))

    def element(self, field: Field, check: Check) -> Write:
        """The function for a tag and one value."""
        if field.scalar:
            return scalar_writer(field, check)
        plans = self.plans(field.type.__schema__)
        if field.owner.__schema__.message_set:
            payload = _message_writer(PAYLOAD_NUMBER, field.type, check, plans)
            return _item_writer(field, payload)
        make = _group_writer if field.group else _message_writer
        return make(field.number, field.type, check, plans)

    def check_singular(self, field: Field, value: Any) -> Any:
        """A field with presence may be `None`, unless it is required."""
        if value is not None or not field.presence:
            return field.check(value)
        if field.required and not self.partial:
            raise EncodeError(UNSET_BUT_REQUIRED)
        return None


_writer = cache(_Writer)


def _message_writer(number: int, cls: type[Message], check: Check, plans: Plans[Write]) -> Write:
    (short, long), known = openings_of(number), plans.known

    def write_message(message: Any, depth: int) -> Encoded:
        """A length, and then the fields. So those must be written first ("Submessages")."""
        if type(message) is not cls and check(message) is None:
            return b""
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        # This is a copy of `_write_fields`, which saves a call for each sub-message.
        values = stored(message)
        steps = known.get(tuple(values))
        if steps is None:
            steps = plans.make(message)
        body: Encoded = b""
        try:
            for attribute, write in steps:
                body += write(values[attribute], depth - 1)
        except EncodeError as error:
            _blame(error, message, attribute)
            raise
        size = len(body)
        # The tag and the length are looked up: `openings_of` joins them ahead of time.
        tag_and_length = short[size] if size < 128 else long[size]
        return tag_and_length + body

    return write_message


def _messages_writer(field: Field, plans: Plans[Write]) -> Write:
    cls, known = field.type, plans.known
    short, long = openings_of(field.number)

    def write_messages(items: Any, depth: int) -> Encoded:
        """`write_message` for each element of a list, with no call for each."""
        if type(items) is not list:
            items = field.checked_list(items)
        out: Encoded = b"" if len(items) <= FEW else bytearray()
        try:
            for message in items:
                if type(message) is not cls:
                    field.check(message)
                if depth < 1:
                    raise EncodeError(TOO_DEEP)
                values = stored(message)
                steps = known.get(tuple(values))
                if steps is None:
                    steps = plans.make(message)
                body: Encoded = b""
                try:
                    for attribute, write in steps:
                        body += write(values[attribute], depth - 1)
                except EncodeError as error:
                    _blame(error, message, attribute)
                    raise
                size = len(body)
                # The tag and the length are looked up: `openings_of` joins them ahead of time.
                tag_and_length = short[size] if size < 128 else long[size]
                out += tag_and_length + body
        except EncodeError as error:
            error.within(field.step(_index(items, message)))
            raise
        return out

    return write_messages


def _group_writer(number: int, cls: type[Message], check: Check, plans: Plans[Write]) -> Write:
    start, end = encode_tag(number, WireType.SGROUP), encode_tag(number, WireType.EGROUP)

    def write_group(message: Any, depth: int) -> Encoded:
        """A tag that starts it, the fields, and a tag that ends it ("Groups")."""
        if type(message) is not cls and check(message) is None:
            return b""
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        return start + _write_fields(plans, message, depth - 1) + end

    return write_group


def _item_writer(field: Field, write_payload: Write) -> Write:
    start, end = item_ends(field)

    def write_item(message: Any, depth: int) -> Encoded:
        payload = write_payload(message, depth)
        return start + payload + end if payload else b""

    return write_item


def _list_writer(field: Field, write_element: Write) -> Write:
    def write_list(items: Any, depth: int) -> Encoded:
        """Each element is a whole field, with its own tag ("Repeated Elements")."""
        if type(items) is not list:
            items = field.checked_list(items)
        out: Encoded = b"" if len(items) <= FEW else bytearray()
        try:
            for item in items:
                out += write_element(item, depth)
        except EncodeError as error:
            error.within(field.step(_index(items, item)))
            raise
        return out

    return write_list


def _packed_writer(field: Field) -> Write:
    (short, long), pack = openings_of(field.number), packer(field)

    def write_packed(items: Any, depth: int) -> Encoded:
        """One tag, a length, and then the values back to back ("Packed Repeated Fields")."""
        if type(items) is not list:
            items = field.checked_list(items)
        if not items:
            return b""
        payload = pack(items)
        size = len(payload)
        # The tag and the length are looked up: `openings_of` joins them ahead of time.
        tag_and_length = short[size] if size < 128 else long[size]
        return tag_and_length + payload

    return write_packed


def _map_writer(field: Field, write_key: Write, write_value: Write, sort: bool) -> Write:
    short, long = openings_of(field.number)

    def write_map(entries: Any, depth: int) -> Encoded:
        """Each entry is a sub-message of a key and a value ("Maps"). Even a zero is written."""
        pairs: Collection[tuple[Any, Any]]
        if type(entries) is dict and not sort:
            pairs = entries.items()
        else:
            pairs = field.elements(entries, sort)
        out: Encoded = b"" if len(pairs) <= FEW else bytearray()
        try:
            for key, value in pairs:
                if depth < 1:
                    raise EncodeError(TOO_DEEP)
                body = write_key(key, 0) + write_value(value, depth - 1)
                size = len(body)
                # The tag and the length are looked up: `openings_of` joins them ahead of time.
                tag_and_length = short[size] if size < 128 else long[size]
                out += tag_and_length + body
        except EncodeError as error:
            error.within(field.step(key))
            raise
        return out

    return write_map


def _unknown_writer(schema: Schema, is_trusted: bool) -> Write:
    def write_unknown(fields: Any, depth: int) -> Encoded:
        """Unknown fields are written as they came, after all others."""
        if is_trusted:  # The reader kept these bytes, so they are whole fields.
            return bytes(fields)
        return checked_unknown(schema, fields, depth)

    return write_unknown
