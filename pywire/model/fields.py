"""`Field`, which describes one field of a message class and checks the values put into it.

A `Field` is made from a `Declaration` when its class is first used. Every reader and writer works
from `Field` objects.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pywire.errors import EncodeError, SchemaError, is_googles, shown, subscript
from pywire.model.declarations import Declaration
from pywire.model.enums import EnumSchema
from pywire.model.scalars import STRING, UNVALIDATED_STRING, Bool, Integer, Scalar, String
from pywire.wire import MAX_FIELD_NUMBER, WireType
from pywire.wire.fields import RESERVED_NUMBERS

if TYPE_CHECKING:
    import builtins

    from pywire.model.message import Message

RESERVED_FOR_PROTOBUF = (
    f"the numbers from {RESERVED_NUMBERS[0]} to {RESERVED_NUMBERS[-1]} "
    "are reserved for protobuf itself"
)


class Field:
    """The description of one field. For a list or a map, the type is that of its values."""

    attribute: str
    """The name in Python."""
    name: str
    """The name in the `.proto`; for an extension, its full name in square brackets."""
    json_name: str
    number: int
    type: Any
    """A scalar constant, an enum class or a message class."""
    scalar: Scalar[Any] | None
    """The object that checks and converts values (for an enum, its `EnumSchema`), or `None`."""
    message: builtins.type[Message] | None
    """The class of the values, if they are messages. Either this or `scalar` is `None`."""
    entry: tuple[Field, Field] | None
    """For a map, the fields `key = 1` and `value = 2` of its entries. Otherwise `None`."""
    repeated: bool
    """Whether the field is a list. This is false for a map."""
    presence: bool
    """Whether the field is `None` when unset, so that "unset" differs from zero."""
    default: Any
    """The value that an unset scalar stands for. `None` for a sub-message, a list or a map."""
    wire_type: WireType
    """The wire type in the field's tag. A packed list uses LEN instead."""

    def __init__(
        self, owner: builtins.type[Message], attribute: str, declared: Declaration
    ) -> None:
        self.owner = owner
        """The message class that has this field."""
        self.attribute = attribute
        self.extension = declared.extension
        if self.extension:
            self.name = self.json_name = f"[{self.extension}]"
        else:
            self.name = declared.name or attribute
            self.json_name = camel_case(self.name)
        if declared.json_name is not None:
            self.json_name = declared.json_name
        self.number = declared.number
        self.repeated = declared.label == "repeated"
        self.presence = declared.label == "optional"
        self.oneof = declared.oneof
        self.required = declared.required
        self.group = declared.group
        self.unordered = declared.unordered
        self.type, self.scalar, self.message = _resolve(declared)
        self.entry = _entry_fields(owner, declared) if declared.label == "mapping" else None
        if self.scalar and not self.entry:
            self.wire_type = self.scalar.wire_type
        else:
            self.wire_type = WireType.SGROUP if self.group else WireType.LEN
        self.packable = self.repeated and self.wire_type not in (WireType.LEN, WireType.SGROUP)
        """Whether the field is a list of numbers, bools or enums, which can share one tag."""
        self.packed = self.packable and declared.packed is not False
        self.default = _default(declared, self.scalar)
        self.has_default = declared.default is not None
        _validate(self, declared)

    def check(self, value: Any) -> Any:
        """Return one value of this field's type, converted for writing, or raise `EncodeError`.

        For a list or a map, pass a single element or map value.
        """
        if self.scalar:
            return self.scalar.check(value)
        assert self.message
        schema = self.message.__schema__
        if isinstance(value, self.message) and value.__schema__.original is schema.original:
            return value
        found = shown(value)
        if isinstance(value, self.message):
            found += ", a subclass that has a schema of its own"
        elif type(value).__qualname__ == self.message.__qualname__ and not is_googles(value):
            found += " from another schema"
        raise EncodeError(f"expected {schema.name}, found {found}")

    def checked_list(self, value: Any) -> list[Any]:
        """Return the value of a repeated field as a list, or raise `EncodeError`."""
        items = as_list(value)
        if items is None:
            raise EncodeError(f"expected a list, found {shown(value)}", self.name)
        return items

    def checked_dict(self, value: Any) -> dict[Any, Any]:
        """Return the value of a map, or raise `EncodeError` if it is not a dict."""
        if not isinstance(value, dict):
            raise EncodeError(f"expected a dict, found {shown(value)}", self.name)
        return value

    def elements(self, value: Any, sort: bool = False) -> list[tuple[Any, Any]]:
        """Check the whole value of this field, and return the `(key, value)` pairs to be written.

        The key is the index in a list, the key in a map, or `None` for a singular field. A singular
        field gives no pair if it is unset, or if it is zero and has no presence.

        `sort` orders a map's entries by key, as Google's C++ library does. For an invalid value,
        raise an `EncodeError` whose path has this field and the key.
        """
        pairs: Iterable[tuple[Any, Any]] = [(None, value)]
        if self.entry:
            pairs = self.checked_dict(value).items()
        elif self.repeated:
            pairs = enumerate(self.checked_list(value))
        elif value is None and self.presence:
            return []
        checked = []
        try:
            for key, item in pairs:
                checked_key = self.entry[0].check(key) if self.entry else key
                checked.append((checked_key, self.check(item)))
        except EncodeError as error:
            error.within(self.step(key))
            raise
        if self.entry:
            return sorted(checked, key=_key_order) if sort else checked
        omits_zero = not (self.repeated or self.presence)
        if omits_zero and self.scalar and self.scalar.is_zero(checked[0][1]):
            return []
        return checked

    def step(self, key: object = None) -> str:
        """Return this field as a step of a path: `node`, or with an index or a key, `node[3]`."""
        return self.name if key is None else self.name + subscript(key)

    def __repr__(self) -> str:
        return f"<Field {self.name} = {self.number}>"


def as_list(value: Any) -> list[Any] | None:
    """Return a list, a tuple or a one-dimensional array as a list. Return `None` for all else."""
    if isinstance(value, (list, tuple)):
        return value if type(value) is list else list(value)
    is_array = getattr(value, "ndim", None) == 1 and not isinstance(value, memoryview)
    return list(value.tolist()) if is_array and hasattr(value, "tolist") else None


def camel_case(name: str) -> str:
    """Return the default JSON name for a field name: `page_size` gives `pageSize`."""
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


def _key_order(entry: tuple[Any, Any]) -> Any:
    """Return the sort key for a map entry. Strings are ordered by their bytes in UTF-8."""
    key = entry[0]
    return UNVALIDATED_STRING.to_raw(key) if isinstance(key, str) else key


def _resolve(declared: Declaration) -> tuple[Any, Scalar[Any] | None, type[Message] | None]:
    """Return a field's `type`, `scalar` and `message`. If the type is a lambda, call it first."""
    kind = declared.type
    if callable(kind) and not isinstance(kind, type):
        try:
            kind = kind()
        except (NameError, AttributeError, TypeError) as error:
            raise SchemaError(f"its type cannot be resolved: {error}") from None
    if isinstance(kind, Scalar):
        if kind is STRING and not declared.validate_utf8:
            return kind, UNVALIDATED_STRING, None
        return kind, kind, None
    schema = getattr(kind, "__schema__", None) if isinstance(kind, type) else None
    if schema is None:
        is_plain_class = isinstance(kind, type) and not is_googles(kind)
        found = kind.__qualname__ if is_plain_class else shown(kind)
        raise SchemaError(f"expected a scalar such as INT32, an Enum or a Message, found {found}")
    if isinstance(schema, EnumSchema):
        schema.validate()
        return kind, schema, None
    return kind, None, kind


def _entry_fields(owner: type[Message], declared: Declaration) -> tuple[Field, Field]:
    """Return the key field and the value field of a map. Each entry is encoded as a message."""
    if not isinstance(declared.key, (Integer, Bool, String)):
        raise SchemaError(f"expected an integer, bool or string key, found {declared.key!r}")
    key = Declaration("optional", 1, declared.key, validate_utf8=declared.validate_utf8)
    value = key._replace(number=2, type=declared.type)
    return Field(owner, "key", key), Field(owner, "value", value)


def _default(declared: Declaration, scalar: Scalar[Any] | None) -> Any:
    """Return a field's `default`: the declared default, or else the zero of a singular scalar."""
    if declared.default is None:
        return scalar.zero if scalar and declared.label in ("field", "optional") else None
    if scalar is None:
        raise SchemaError("a message cannot have a default")
    try:
        # Converting there and back rounds a 32-bit float, and turns a number into an enum member.
        return scalar.from_raw(scalar.to_raw(scalar.check(declared.default)))
    except EncodeError as error:
        raise SchemaError(f"bad default: {error}") from None


def _validate(field: Field, declared: Declaration) -> None:
    """Raise `SchemaError` if a field's number, name or options break a rule of protobuf."""
    number = field.number
    # A MessageSet (see `binary/message_set.py`) writes the number of an extension as a value and
    # not in a tag, so that number may be any positive int32.
    highest = 2**31 - 1 if field.extension and field.message else MAX_FIELD_NUMBER
    if type(number) is not int or not 1 <= number <= highest:
        raise SchemaError(f"expected a field number from 1 to {highest}, found {shown(number)}")
    if not (field.extension or (field.name.isascii() and field.name.isidentifier())):
        raise SchemaError(f"expected an ASCII identifier as the name, found {shown(field.name)}")
    if number in RESERVED_NUMBERS:
        raise SchemaError(RESERVED_FOR_PROTOBUF)
    if declared.label == "field" and field.message:
        raise SchemaError("a message has presence, so declare it with optional()")
    if declared.label == "field" and field.default:
        raise SchemaError("an enum in field() must start at 0; declare this field with optional()")
    if field.group and not field.message:
        raise SchemaError("only a message can be a group")
    if declared.packed and not field.packable:
        raise SchemaError("only numbers, bools and enums can be packed")
    if field.oneof and (field.required or field.extension):
        raise SchemaError("a member of a oneof cannot be required or an extension")
