"""Enums, which are int32 numbers with names.

An open enum, as in proto3, can also hold numbers that it does not name, since a newer schema may
have added them. A closed enum, as in proto2, can hold only the numbers that it names.
"""

from __future__ import annotations

import enum
import operator
from typing import TYPE_CHECKING, Any, ClassVar

from pywire.errors import EncodeError, SchemaError, shown
from pywire.model.scalars import INT32, Integer
from pywire.wire import WireType

if TYPE_CHECKING:
    from pywire.model.registry import Registry


class _NamedNumber(int):
    """The result of `enum_value`: a number that carries a member's other names to `EnumMeta`."""

    name: str | None
    json_name: str | None


def enum_value(number: int, *, name: str | None = None, json_name: str | None = None) -> int:
    """Declare an enum member that has another name in the `.proto` (`name`) or in JSON.

    Use `name` where the real name is not allowed in Python: `None_ = enum_value(0, name="None")`.
    """
    value = _NamedNumber(number)
    value.name, value.json_name = name, json_name
    return value


class EnumMeta(enum.EnumMeta):
    """Accepts the class keywords `name=` and `closed=`, and gives each enum its `EnumSchema`."""

    def __new__(
        mcs,
        class_name: str,
        bases: tuple[type, ...],
        namespace: Any,
        *,
        name: str | None = None,
        closed: bool = False,
    ) -> EnumMeta:
        declared = {key: v for key, v in namespace.items() if isinstance(v, _NamedNumber)}
        names = {key: value.name or key for key, value in declared.items()}
        cls: Any = super().__new__(mcs, class_name, bases, namespace)
        members = {names.get(key, key): member for key, member in cls.__members__.items()}
        cls.__schema__ = EnumSchema(cls, name or class_name, closed, members)
        cls.__schema__.set_json_names(
            {names[key]: v.json_name for key, v in declared.items() if v.json_name is not None}
        )
        made: EnumMeta = cls
        return made


class EnumSchema(Integer):
    """Describes an enum class, and checks and converts its values as for any integer type.

    `name` is the enum's full name. `members` has the members by their names in the `.proto`.
    """

    def __init__(self, cls: type[Enum], name: str, closed: bool, members: dict[str, Enum]) -> None:
        super().__init__(name, WireType.VARINT, "i")
        self.cls = cls
        self.closed = closed
        self.by_name = members
        self.by_number = {int(member): member for member in members.values()}
        self.names = {int(member): key for key, member in reversed(members.items())}
        """The name of each number. If several members share a number, the first name is used."""
        self.zero = next(iter(members.values()), 0)
        if not closed:
            self.zero = self.by_number.get(0, self.zero)
        self.registry: Registry | None = None
        """The Registry that the class was loaded into, if it was not written by hand."""

    def set_json_names(self, chosen: dict[str, str]) -> None:
        """Set the members' names in JSON. `chosen` maps some `.proto` names to other names."""
        self.json_names = {number: chosen.get(name, name) for number, name in self.names.items()}
        """For each number, the name that is written in JSON."""
        self.by_json_name = dict(self.by_name)
        """The member for each name that JSON may use: its `.proto` name or its chosen name."""
        for name, json_name in chosen.items():
            first = self.by_json_name.setdefault(json_name, self.by_name[name])
            if first is not self.by_name[name]:
                both = f"{self.names[first]} and {name}"
                raise SchemaError(
                    f"{self.name}: in JSON, {shown(json_name)} would mean both {both}"
                )

    def validate(self) -> None:
        """Raise `SchemaError` if the enum has no members, or has a number outside an int32."""
        if not self.by_name:
            raise SchemaError(f"enum {self.name} has no members")
        for name, member in self.by_name.items():
            if not self.low <= member <= self.high:
                raise SchemaError(f"{self.name}.{name} does not fit an int32")

    def admits(self, number: int) -> bool:
        """Whether a field can hold `number`. A closed enum holds only the numbers it names."""
        return not self.closed or number in self.by_number

    def member(self, number: int) -> Enum:
        """Return the member with this number. If there is none, make a member with no name."""
        member = self.by_number.get(number)
        return int.__new__(self.cls, number) if member is None else member

    def check(self, value: Any) -> int:
        if isinstance(value, Enum) and type(value).__schema__.name != self.name:
            raise self.wrong_type(value)
        number = super().check(value)
        if not self.admits(number):
            raise EncodeError(f"expected a member of the closed enum {self.name}, found {number}")
        return number

    def from_raw(self, raw: int) -> Enum:
        return self.member(INT32.from_raw(raw))

    def __repr__(self) -> str:
        return self.name


class Enum(enum.IntEnum, metaclass=EnumMeta):
    """The base of every enum. Class keywords: `name=`, and `closed=True` for proto2's rules.

    An open enum turns a number that it does not name into a member whose `name` is that number.
    Such members are not cached, so input cannot make the class grow.
    """

    __schema__: ClassVar[EnumSchema]

    def __init_subclass__(cls, *, name: str | None = None, closed: bool = False) -> None:
        """Declare the class keywords for type checkers. `EnumMeta` is what handles them."""

    @classmethod
    def _missing_(cls, value: Any) -> Enum | None:
        if not isinstance(value, int) or cls.__schema__.closed:
            return None
        return cls.__schema__.member(operator.index(value))

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """Compute the name and value of an unnamed member. Not storing them keeps it small."""
            if name not in ("_name_", "_value_"):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return int.__repr__(self) if name == "_name_" else int.__index__(self)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (int(self),)

    def __repr__(self) -> str:
        if self in self.__schema__.by_number:
            return f"{type(self).__name__}.{self._name_}"
        return f"{type(self).__name__}({self._name_})"
