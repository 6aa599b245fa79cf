"""`encode`, which turns a message into bytes.

An encoded message is its fields, one after another ("Message Structure"). Each field is a tag,
which holds the field's number, and then a value. So this loop writes a message:

    for attribute, write in steps:
        body += write(values[attribute], depth)

`steps` has each attribute that is set, with the function that returns the bytes of that field.
`model/writing.py` makes the steps, and `_Writer`, below, chooses the functions. This module has the
functions for sub-messages, lists and maps. `scalar_writers.py` has the others, and explains `check`
and `depth`.
"""

from __future__ import annotations

import sys
from collections.abc import Collection
from functools import cache, partial
from typing import Any

from pywire.binary.message_set import PAYLOAD_NUMBER, item_prefix_and_suffix
from pywire.binary.packed import packer
from pywire.binary.pieces import FEW, Encoded, length_prefixes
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
    """Return the bytes of a message, or raise `EncodeError` if a field holds an invalid value.

    A message that was decoded keeps the order of its fields and map entries. With `deterministic`,
    fields are written in order of number and maps are sorted by key. `partial` allows required
    fields to be unset. `max_depth` limits the levels of sub-messages.
    """
    schema, writer = root_schema(message), _writer(deterministic, partial)
    try:
        plans = schema.derived.get(writer) or writer.plans(schema)  # `get` saves a call.
        data = _write_fields(plans, message, max_depth)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    if len(data) > MAX_SIZE:
        raise EncodeError(too_large(len(data), MAX_SIZE))
    return data if type(data) is bytes else bytes(data)


def encoded_size(message: Message) -> int:
    """Return the size in bytes of a message known to be valid, without copying long payloads."""
    plans = _writer(False, True).plans(root_schema(message))
    return len(_write_fields(plans, message, sys.maxsize))


def _write_fields(plans: Plans[Write], message: Message, depth: int) -> Encoded:
    """Return the bytes of all the fields that are set in a message."""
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
        _add_field_to_path(error, message, attribute)
        raise
    return body


def _add_field_to_path(error: EncodeError, message: Message, attribute: str) -> None:
    """Add a singular field to an error's path. The writer of a list or a map adds its own step."""
    field = message.__schema__.by_attribute.get(attribute)
    if field and not (field.repeated or field.entry):
        error.within(field.name)


def _index_of(items: list[Any], item: Any) -> int:
    """Return the index of the element at which a loop failed. For speed, the loops do not count."""
    return next(index for index, each in enumerate(items) if each is item)


class _Writer:
    """Chooses the function that writes each field, for one combination of `encode`'s options."""

    def __init__(self, deterministic: bool, partial: bool) -> None:
        self.deterministic = deterministic
        self.partial = partial

    def plans(self, schema: Schema) -> Plans[Write]:
        """Return the `Plans` for a message class. They are made on first use, and then cached."""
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
        """Return the function that writes the whole value of a field, even a list or a map."""
        if field.entry:
            key, value = field.entry
            write_key, write_value = self.element(key, key.check), self.element(value, value.check)
            return _map_writer(field, write_key, write_value, self.deterministic)
        if field.packed:
            return _packed_writer(field)
        if field.repeated and field.message and not field.group:
            return _messages_writer(field, self.plans(field.type.__schema__))
        if field.repeated:
            return _list_writer(field, self.element(field, field.check))
        return self.element(field, partial(self.check_singular, field))

    def element(self, field: Field, check: Check) -> Write:
        """Return the function that writes a tag and one value, such as one element of a list."""
        if field.scalar:
            return scalar_writer(field, check)
        plans = self.plans(field.type.__schema__)
        if field.owner.__schema__.message_set:
            payload = _message_writer(PAYLOAD_NUMBER, field.type, check, plans)
            return _item_writer(field, payload)
        make = _group_writer if field.group else _message_writer
        return make(field.number, field.type, check, plans)

    def check_singular(self, field: Field, value: Any) -> Any:
        """Check and return the value of a singular field, or return `None` if the field is unset.

        Raise `EncodeError` for an unset field that is required, unless `partial` is true.
        """
        if value is not None or not field.presence:
            return field.check(value)
        if field.required and not self.partial:
            raise EncodeError(UNSET_BUT_REQUIRED)
        return None


_writer = cache(_Writer)


def _message_writer(number: int, cls: type[Message], check: Check, plans: Plans[Write]) -> Write:
    (short, long), known = length_prefixes(number), plans.known

    def write_message(message: Any, depth: int) -> Encoded:
        """Write a length, and then the fields of a sub-message ("Submessages").

        The fields are encoded first, since their length is not known until then.
        """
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
            _add_field_to_path(error, message, attribute)
            raise
        size = len(body)
        # This is `tag + encode_varint(size)`, looked up in a table.
        tag_and_length = short[size] if size < 128 else long[size]
        return tag_and_length + body

    return write_message


def _messages_writer(field: Field, plans: Plans[Write]) -> Write:
    cls, known = field.type, plans.known
    short, long = length_prefixes(field.number)

    def write_messages(items: Any, depth: int) -> Encoded:
        """Write a list of sub-messages. This repeats `write_message`, to save a call for each."""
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
                    _add_field_to_path(error, message, attribute)
                    raise
                size = len(body)
                # This is `tag + encode_varint(size)`, looked up in a table.
                tag_and_length = short[size] if size < 128 else long[size]
                out += tag_and_length + body
        except EncodeError as error:
            error.within(field.step(_index_of(items, message)))
            raise
        return out

    return write_messages


def _group_writer(number: int, cls: type[Message], check: Check, plans: Plans[Write]) -> Write:
    start, end = encode_tag(number, WireType.SGROUP), encode_tag(number, WireType.EGROUP)

    def write_group(message: Any, depth: int) -> Encoded:
        """Write a start tag, the fields of a sub-message, and an end tag ("Groups")."""
        if type(message) is not cls and check(message) is None:
            return b""
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        return start + _write_fields(plans, message, depth - 1) + end

    return write_group


def _item_writer(field: Field, write_payload: Write) -> Write:
    start, end = item_prefix_and_suffix(field)

    def write_item(message: Any, depth: int) -> Encoded:
        """Write one extension of a MessageSet. See `message_set.py`."""
        payload = write_payload(message, depth)
        return start + payload + end if payload else b""

    return write_item


def _list_writer(field: Field, write_element: Write) -> Write:
    def write_list(items: Any, depth: int) -> Encoded:
        """Write each element as a whole field, with its own tag ("Repeated Elements")."""
        if type(items) is not list:
            items = field.checked_list(items)
        out: Encoded = b"" if len(items) <= FEW else bytearray()
        try:
            for item in items:
                out += write_element(item, depth)
        except EncodeError as error:
            error.within(field.step(_index_of(items, item)))
            raise
        return out

    return write_list


def _packed_writer(field: Field) -> Write:
    (short, long), pack = length_prefixes(field.number), packer(field)

    def write_packed(items: Any, depth: int) -> Encoded:
        """Write one tag, a length, and the values back to back ("Packed Repeated Fields")."""
        if type(items) is not list:
            items = field.checked_list(items)
        if not items:
            return b""
        payload = pack(items)
        size = len(payload)
        # This is `tag + encode_varint(size)`, looked up in a table.
        tag_and_length = short[size] if size < 128 else long[size]
        return tag_and_length + payload

    return write_packed


def _map_writer(field: Field, write_key: Write, write_value: Write, sort: bool) -> Write:
    short, long = length_prefixes(field.number)

    def write_map(entries: Any, depth: int) -> Encoded:
        """Write each entry as a sub-message with a key and a value, even if zero ("Maps")."""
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
                # This is `tag + encode_varint(size)`, looked up in a table.
                tag_and_length = short[size] if size < 128 else long[size]
                out += tag_and_length + body
        except EncodeError as error:
            error.within(field.step(key))
            raise
        return out

    return write_map


def _unknown_writer(schema: Schema, is_trusted: bool) -> Write:
    def write_unknown(fields: Any, depth: int) -> Encoded:
        """Write the unknown fields. They are already encoded, with their tags."""
        if is_trusted:  # The reader kept these bytes, so they are whole fields.
            return bytes(fields)
        return checked_unknown(schema, fields, depth)

    return write_unknown
