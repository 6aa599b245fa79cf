"""`Message`, the base of every schema.

An instance's `__dict__` holds only what was set or read from the wire. An unset scalar is found on
the class, and a list or dict is made when it is first asked for. That makes messages small and
quick to write, and the order of the keys records the order of the wire at no cost.

A message that did not come from the wire has `unknown_fields` as its first key. That is how a
writer knows that there is no order to keep.
"""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, TypeVar

from pywire.errors import SchemaError
from pywire.model.display import represent
from pywire.model.equality import equal
from pywire.model.schema import UNKNOWN, Schema

M = TypeVar("M", bound="Message")


class _MadeOnFirstRead:
    """Stands on the class for a field with a `default_factory`, until the instance has its own."""

    def __init__(self, attribute: str, factory: Callable[[], object]) -> None:
        self.attribute = attribute
        self.factory = factory

    def __get__(self, message: object, owner: object = None) -> object:
        if message is None:
            return self
        # With `setdefault`, two threads that read at once get the same list.
        return message.__dict__.setdefault(self.attribute, self.factory())


class MessageMeta(type):
    """Watches `@dataclass` at work, which runs too late for `__init_subclass__` to see."""

    def __setattr__(cls, name: str, value: Any) -> None:
        if name == "__dataclass_params__" and value.frozen:
            raise SchemaError(f"{cls.__name__}: a message cannot be frozen")
        if name == "__dataclass_fields__":
            for member in value.values():
                if member.default_factory is not dataclasses.MISSING:
                    setattr(cls, member.name, _MadeOnFirstRead(member.name, member.default_factory))
        super().__setattr__(name, value)

    @property
    def __signature__(cls) -> inspect.Signature:
        """The signature that `@dataclass` would have given the constructor."""
        kinds = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
        members = [m for m in dataclasses.fields(cls) if m.init]  # type: ignore[arg-type]
        return inspect.Signature(
            [
                inspect.Parameter(
                    member.name,
                    kinds[member.kw_only is True],
                    default=... if member.default is dataclasses.MISSING else member.default,
                    annotation=member.type,
                )
                for member in sorted(members, key=lambda member: member.kw_only is True)
            ]
        )


@dataclasses.dataclass(kw_only=True, init=False, repr=False, eq=False)
class Message(metaclass=MessageMeta):
    """The base of every message. It has no methods, so a field may have any name.

    Class keywords: `name=` is the full name, `reserved=` lists numbers, ranges and names that no
    field may have, and `message_set=True` selects the MessageSet wire format.
    """

    __schema__: ClassVar[Schema]

    unknown_fields: bytes = b""

    def __init_subclass__(
        cls,
        *,
        name: str | None = None,
        reserved: Iterable[int | range | str] = (),
        message_set: bool = False,
        **options: Any,
    ) -> None:
        super().__init_subclass__(**options)
        cls.__schema__ = Schema(cls, name or cls.__name__, reserved, message_set)
        # `@dataclass` leaves alone the methods that a class already has.
        for method in ("__init__", "__eq__", "__repr__"):
            setattr(cls, method, getattr(cls, method))

    def __init__(self, /, *arguments: Any, **values: Any) -> None:
        cls = type(self)
        if not cls.__schema__.parameters.issuperset(values) or arguments:
            try:
                values = cls.__signature__.bind(*arguments, **values).arguments
            except TypeError as error:
                raise TypeError(f"{cls.__qualname__}() {error}") from None
        state = self.__dict__
        state[UNKNOWN] = b""
        state.update(values)
        if hasattr(self, "__post_init__"):
            self.__post_init__()

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return equal(self, other)

    def __repr__(self) -> str:
        return represent(self)

    @property
    def _repr_pretty_(self) -> Callable[[Any, bool], None]:
        """Without this, Hypothesis would list every field of a message, set or not."""
        return lambda printer, cycle: printer.text(repr(self))

    def __copy__(self: M) -> M:
        copy = object.__new__(type(self))
        fields = self.__schema__.by_attribute
        for name, value in self.__dict__.copy().items():
            own = name in fields and isinstance(value, (list, dict))
            copy.__dict__[name] = value.copy() if own else value
        return copy

    def __getstate__(self) -> dict[str, Any]:
        # A read in another thread may add a list to `__dict__` while it is being pickled.
        return self.__dict__.copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        _ = self.__schema__.fields  # This may be the first use of the class in this process.
        self.__dict__.update(state)


Message.__schema__ = Schema(Message, "Message", (), False)


def blank(cls: type[M]) -> M:
    """A message with nothing set, for a reader to fill. No user code runs."""
    message = object.__new__(cls)
    message.__dict__[UNKNOWN] = b""
    return message
