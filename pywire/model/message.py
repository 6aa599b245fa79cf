"""`Message`, the base class of every message class.

`declarations.py` has an example of a message class. `storage.py` explains how an instance holds the
values of its fields.
"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable, Iterable
from inspect import Parameter, Signature
from typing import Any, ClassVar, TypeVar

from pywire.errors import SchemaError
from pywire.model.declarations import METADATA_KEY
from pywire.model.display import represent
from pywire.model.equality import equal
from pywire.model.schema import Schema
from pywire.model.storage import MadeOnFirstRead, ReceivedFields, shallow_copy, state_of, store_all

M = TypeVar("M", bound="Message")


class MessageMeta(type):
    """Checks and completes a message class while `@dataclass` is processing it.

    `__init_subclass__` cannot do this, because it runs before the decorator. The decorator stores
    its results as attributes of the class, so `__setattr__` here sees them.
    """

    def __setattr__(cls, name: str, value: Any) -> None:
        if name == "__dataclass_params__" and value.frozen:
            raise SchemaError(f"{cls.__name__}: a message cannot be frozen")
        if name == "__is_pydantic_dataclass__":
            raise SchemaError(
                f"{cls.__name__}: declare a message with dataclasses.dataclass, not pydantic's; "
                "the message can still be the type of a field in a pydantic model"
            )
        if name == "__dataclass_fields__":
            for member in value.values():
                if member.default_factory is not dataclasses.MISSING:
                    setattr(cls, member.name, MadeOnFirstRead(member.name, member.default_factory))
        super().__setattr__(name, value)

    @property
    def __signature__(cls) -> Signature:
        """The signature that `@dataclass` would have given the constructor."""
        members = [m for m in dataclasses.fields(cls) if m.init]  # type: ignore[arg-type]
        parameters = []
        for member in sorted(members, key=lambda member: member.kw_only is True):
            kind = (
                Parameter.KEYWORD_ONLY
                if member.kw_only is True
                else Parameter.POSITIONAL_OR_KEYWORD
            )
            default = ... if member.default is dataclasses.MISSING else member.default
            parameters.append(Parameter(member.name, kind, default=default, annotation=member.type))
        return Signature(parameters)


@dataclasses.dataclass(kw_only=True, init=False, repr=False, eq=False)
class Message(metaclass=MessageMeta):
    """The base of every message class. It has no public methods, so a field may have any name.

    A subclass may pass these class keywords, as in `class Order(Message, name="shop.Order")`:

    - `name` is the full name of the type. It defaults to the name of the class.
    - `reserved` lists numbers, ranges and names that no field may have.
    - `message_set=True` selects MessageSet, an old encoding for messages that hold only extensions.

    `unknown_fields` holds the bytes of any decoded fields that the class does not declare.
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
        # `@dataclass` does not replace a method that is set on the class itself. So copy these
        # inherited methods onto the class, to keep them.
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
        """The serializer that pydantic uses for a message in an untyped place, such as `Any`."""
        if "pydantic_core" not in sys.modules:  # Some other tool is listing the attributes.
            raise AttributeError("__pydantic_serializer__")
        from pywire.pydantic.hooks import SERIALIZER

        return SERIALIZER

    def __copy__(self: M) -> M:
        return shallow_copy(self)

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # This may be the first use of the class in this process, so check and complete the class.
        _ = self.__schema__.fields
        store_all(self, state)


Message.__schema__ = Schema(Message, "Message", (), False)


def _only_adds_methods(cls: type[Message], base: Schema) -> bool:
    """Whether `cls` declares no new fields, and so is the same type of message as its base.

    This is false if the base has neither fields nor a `name=`. Such a base only shares methods
    among its subclasses, and each subclass is a type of its own.
    """
    if base.cls is Message:
        return False
    inherited = _declarations(base.cls)
    is_type = inherited or base.name != base.cls.__name__
    return bool(is_type) and _declarations(cls) == inherited


def _declarations(cls: type) -> set[dataclasses.Field[Any]]:
    """Return the fields that a class and its bases declare.

    Before `@dataclass` runs, the fields are attributes of the class. Afterwards they are in
    `__dataclass_fields__`. Both places are searched.
    """
    members: list[object] = []
    for each in cls.__mro__:
        members += vars(each).values()
        members += vars(each).get("__dataclass_fields__", {}).values()
    return {m for m in members if isinstance(m, dataclasses.Field) and METADATA_KEY in m.metadata}
