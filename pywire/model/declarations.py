"""`field`, `optional`, `repeated` and `mapping`: what stands to the right of a field's `=`.

Each returns a `dataclasses.field` but is typed as the value that the field holds, which is how a
type checker holds the annotation against the declaration with no plugin.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, cast

from pywire.model.scalars import Scalar

T = TypeVar("T")
K = TypeVar("K")

FieldType: TypeAlias = "Scalar[T] | type[T] | Callable[[], type[T]]"
"""A scalar, an enum or message class, or a lambda that returns a class defined further on."""

Label: TypeAlias = Literal["field", "optional", "repeated", "mapping"]

METADATA_KEY = "pywire"


class Declaration(NamedTuple):
    """A field as it was written, before its type is resolved and its options are checked."""

    label: Label
    number: int
    type: Any
    name: str | None = None
    json_name: str | None = None
    validate_utf8: bool = True
    key: Any = None
    oneof: str | None = None
    default: Any = None
    required: bool = False
    group: bool = False
    packed: bool | None = None
    unordered: bool = False
    extension: str | None = None


def _declare(declaration: Declaration, **default: Any) -> Any:
    return dataclasses.field(metadata={METADATA_KEY: declaration}, **default)


def field(
    number: int,
    type: FieldType[T],
    *,
    name: str | None = None,
    json_name: str | None = None,
    validate_utf8: bool = True,
) -> T:
    """A scalar or enum with no presence, as in proto3: zero is the same as unset."""
    declaration = Declaration("field", number, type, name, json_name, validate_utf8)
    scalar = getattr(type, "__schema__", type)
    return cast(T, _declare(declaration, default=getattr(scalar, "zero", 0)))


def optional(
    number: int,
    type: FieldType[T],
    *,
    oneof: str | None = None,
    default: T | None = None,
    required: bool = False,
    group: bool = False,
    extension: str | None = None,
    name: str | None = None,
    json_name: str | None = None,
    validate_utf8: bool = True,
) -> T | None:
    """A field with presence: `None` when unset. Every sub-message and oneof member is one.

    `default` is proto2's, which `value_or_default` returns. `extension` is the full name of the
    extension that this field stands for.
    """
    declaration = Declaration("optional", number, type, name, json_name, validate_utf8)._replace(
        oneof=oneof, default=default, required=required, group=group, extension=extension
    )
    return cast("T | None", _declare(declaration, default=None))


def repeated(
    number: int,
    type: FieldType[T],
    *,
    packed: bool | None = None,
    group: bool = False,
    unordered: bool = False,
    extension: str | None = None,
    name: str | None = None,
    json_name: str | None = None,
    validate_utf8: bool = True,
) -> list[T]:
    """A list. Numbers are written packed unless `packed=False`, and are read either way.

    `unordered` tells `diff` that the order of the elements means nothing.
    """
    declaration = Declaration("repeated", number, type, name, json_name, validate_utf8)._replace(
        packed=packed, group=group, unordered=unordered, extension=extension
    )
    return cast("list[T]", _declare(declaration, default_factory=list))


def mapping(
    number: int,
    key: Scalar[K],
    value: FieldType[T],
    *,
    name: str | None = None,
    json_name: str | None = None,
    validate_utf8: bool = True,
) -> dict[K, T]:
    """A dict. Its keys are integers, bools or strings."""
    declaration = Declaration("mapping", number, value, name, json_name, validate_utf8, key)
    return cast("dict[K, T]", _declare(declaration, default_factory=dict))
