"""`Message`, the base of every schema. `storage` tells how an instance holds its fields."""

from __future__ import annotations

import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, TypeVar

from pywire.errors import SchemaError
from pywire.model.declarations import METADATA_KEY
from pywire.model.display import represent
from pywire.model.equality import equal
from pywire.model.schema import Schema
from pywire.model.storage import (
    MadeOnFirstRead,
    ReceivedFields,
    blank,
    held_fields,
    state_of,
    store_all,
    stored,
)

M = TypeVar("M", bound="Message")


class MessageMeta(type):
    """Watches `@dataclass` at work, which runs too late for `__init_subclass__` to see."""

    def __setattr__(cls, name: str, value: Any) -> None:
        if name == "__dataclass_params__" and value.frozen:
            raise SchemaError(f"{cls.__name__}: a message cannot be frozen")
        if name == "__is_pydantic_dataclass__":
            raise SchemaError(
                f"{cls.__name__}: declare a message with dataclasses.dataclass, not pydantic's; "
                "pydantic takes such a message as the type of a field"
            )
        if name == "__dataclass_fields__":
            for member in value.values():
                if member.default_factory is not dataclasses.MISSING:
                    setattr(cls, member.name, MadeOnFirstRead(member.name, member.default_factory))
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

    unknown_fields: bytes = ReceivedFields()  # type: ignore[assignment]

    def __init_subclass__(
        cls,
        *,
        name: str | None = None,
        reserved: Iterable[int | range | str] = (),
        message_set: bool = False,
        **options: Any,
    ) -> None:
        super().__init_subclass__(**options)
        base = cls.__schema__
        if name or reserved or message_set or not _only_adds_methods(cls, base):
            cls.__schema__ = Schema(cls, name or cls.__name__, reserved, message_set)
        else:
            cls.__schema__ = base.for_subclass(cls)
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
        store_all(self, values)
        if hasattr(self, "__post_init__"):
            self.__post_init__()

    __eq__ = equal
    __hash__ = None  # type: ignore[assignment]
    __repr__ = represent

    @property
    def _repr_pretty_(self) -> Callable[[Any, bool], None]:
        """Without this, Hypothesis would list every field of a message, set or not."""
        return lambda printer, cycle: printer.text(repr(self))

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        """Without this, pydantic would treat a message as a plain dataclass, and lose fields."""
        from pywire.pydantic.hooks import core_schema_of

        return core_schema_of(cls.__schema__.checked)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        from pywire.pydantic.hooks import json_schema_of

        return json_schema_of(cls.__schema__.checked, handler)

    @property
    def __pydantic_serializer__(self) -> Any:
        """pydantic asks for this where no annotation names the class, as in `dict[str, Any]`."""
        if "pydantic_core" not in sys.modules:  # Some other tool is listing the attributes.
            raise AttributeError("__pydantic_serializer__")
        from pywire.pydantic.hooks import SERIALIZER

        return SERIALIZER

    def __copy__(self: M) -> M:
        copy = blank(type(self))
        store_all(copy, stored(self).copy())
        for field, value in held_fields(copy):
            if isinstance(value, (list, dict)):
                stored(copy)[field.attribute] = value.copy()
        return copy

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        _ = self.__schema__.fields  # This may be the first use of the class in this process.
        store_all(self, state)


Message.__schema__ = Schema(Message, "Message", (), False)


def _only_adds_methods(cls: type[Message], base: Schema) -> bool:
    """Whether a class is the same type of message as its base.

    A base with neither fields nor a name is no type of message, but only a place for methods.
    """
    if base.cls is Message:
        return False
    inherited = _declarations(base.cls)
    is_type = inherited or base.name != base.cls.__name__
    return bool(is_type) and _declarations(cls) == inherited


def _declarations(cls: type) -> set[dataclasses.Field[Any]]:
    """The fields of a class and its bases, whether or not `@dataclass` has seen them yet."""
    members = [
        member
        for each in cls.__mro__
        for member in (*vars(each).values(), *vars(each).get("__dataclass_fields__", {}).values())
    ]
    return {m for m in members if isinstance(m, dataclasses.Field) and METADATA_KEY in m.metadata}
