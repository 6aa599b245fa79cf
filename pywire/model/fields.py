"""`Field`: a declaration, resolved and checked. Every format works from these."""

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
    """What reflection knows of one field. For a map, the type is that of its values."""

    attribute: str
    """The name in Python."""
    name: str
    """The name in the `.proto`; for an extension, its full name in square brackets."""
    json_name: str
    number: int
    type: Any
    """A scalar constant, an enum class or a message class."""
    scalar: Scalar[Any] | None
    """The rules of the type, unless it is a message. For an enum they are an `EnumSchema`."""
    message: builtins.type[Message] | None
    entry: tuple[Field, Field] | None
    """For a map, the fields `key = 1` and `value = 2` of its entries."""
    repeated: bool
    """Whether it is a list. A map is not."""
    presence: bool
    """Whether it is `None` when unset."""
    default: Any
    """What a singular scalar means when it is unset."""
    wire_type: WireType
    """The wire type of one element, when it is not packed."""

    def __init__(
        self, owner: builtins.type[Message], attribute: str, declared: Declaration
    ) -> None:
        self.owner = owner
        """The message class that has this field."""
        self.attribute = attribute
        self.extension = declared.extension
        self.name = f"[{self.extension}]" if self.extension else declared.name or attribute
        derived = self.name if self.extension else camel_case(self.name)
        self.json_name = derived if declared.json_name is None else declared.json_name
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
        self.packed = self.packable and declared.packed is not False
        self.default = _default(declared, self.scalar)
        self.has_default = declared.default is not None
        _validate(self, declared)

    def check(self, value: Any) -> Any:
        """Return one element, ready to be written, or raise `EncodeError`."""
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
        """The value of a repeated field as a list. An `EncodeError` has the field as its path."""
        items = as_list(value)
        if items is None:
            raise EncodeError(f"expected a list, found {shown(value)}", self.name)
        return items

    def checked_dict(self, value: Any) -> dict[Any, Any]:
        """The value of a map. An `EncodeError` has the field as its path."""
        if not isinstance(value, dict):
            raise EncodeError(f"expected a dict, found {shown(value)}", self.name)
        return value

    def elements(self, value: Any, sort: bool = False) -> list[tuple[Any, Any]]:
        """What a writer writes for `value`: checked elements, each after its index or map key.

        A singular field gives `None` for the index, or no element if it is unset. `sort` puts a map
        in the order of C++. An `EncodeError` from here has the field in its path.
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
                checked.append((self.entry[0].check(key) if self.entry else key, self.check(item)))
        except EncodeError as error:
            error.within(self.step(key))
            raise
        if self.entry:
            return sorted(checked, key=_key_order) if sort else checked
        is_implicit = not (self.repeated or self.presence)
        return [] if is_implicit and self.scalar and self.scalar.is_zero(checked[0][1]) else checked

    def step(self, key: object = None) -> str:
        """This field, or one of its elements, as a step of a path."""
        return self.name if key is None else self.name + subscript(key)

    def __repr__(self) -> str:
        return f"<Field {self.name} = {self.number}>"


def as_list(value: Any) -> list[Any] | None:
    """The elements of what may stand for a list: a list, a tuple, or an array of one dimension."""
    if isinstance(value, (list, tuple)):
        return value if type(value) is list else list(value)
    is_array = getattr(value, "ndim", None) == 1 and not isinstance(value, memoryview)
    return list(value.tolist()) if is_array and hasattr(value, "tolist") else None


def camel_case(name: str) -> str:
    """The default JSON name: underscores go, and the letter after each is a capital."""
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


def _key_order(entry: tuple[Any, Any]) -> Any:
    key = entry[0]
    return UNVALIDATED_STRING.to_raw(key) if isinstance(key, str) else key


def _resolve(declared: Declaration) -> tuple[Any, Scalar[Any] | None, type[Message] | None]:
    kind = declared.type
    if callable(kind) and not isinstance(kind, type):
        try:
            kind = kind()
        except (NameError, AttributeError, TypeError) as error:
            raise SchemaError(f"its type cannot be resolved: {error}") from None
    if isinstance(kind, Scalar):
        unvalidated = kind is STRING and not declared.validate_utf8
        return kind, UNVALIDATED_STRING if unvalidated else kind, None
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
    if not isinstance(declared.key, (Integer, Bool, String)):
        raise SchemaError(f"expected an integer, bool or string key, found {declared.key!r}")
    part = Declaration("optional", 1, declared.key, validate_utf8=declared.validate_utf8)
    value = part._replace(number=2, type=declared.type)
    return Field(owner, "key", part), Field(owner, "value", value)


def _default(declared: Declaration, scalar: Scalar[Any] | None) -> Any:
    if declared.default is None:
        return scalar.zero if scalar and declared.label in ("field", "optional") else None
    if scalar is None:
        raise SchemaError("a message cannot have a default")
    try:
        return scalar.from_raw(scalar.to_raw(scalar.check(declared.default)))
    except EncodeError as error:
        raise SchemaError(f"bad default: {error}") from None


def _validate(field: Field, declared: Declaration) -> None:
    number = field.number
    # The items of a MessageSet carry their numbers as values, so any int32 will do.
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
        raise SchemaError("with no presence, an enum must start at 0; declare it with optional()")
    if field.group and not field.message:
        raise SchemaError("only a message can be a group")
    if declared.packed and not field.packable:
        raise SchemaError("only numbers, bools and enums can be packed")
    if field.oneof and (field.required or field.extension):
        raise SchemaError("a member of a oneof cannot be required or an extension")
