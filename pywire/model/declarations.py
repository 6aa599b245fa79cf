"""`field`, `optional`, `repeated` and `mapping`, which declare the fields of a message class.

    @dataclass
    class Player(Message):
        name: str = field(1, STRING)
        lives: int | None = optional(2, INT32)
        laps: list[int] = repeated(3, INT32)
        items: dict[str, int] = mapping(4, STRING, INT32)

The first argument is the field number, which identifies the field in the binary format. All four
functions take these options:

- `name` is the field's name in the `.proto`, if that differs from the attribute.
- `json_name` is its name in JSON, if that is not the name in camelCase.
- `validate_utf8=False` lets a string hold bytes that are not UTF-8, as in proto2.

Each function returns a `dataclasses.field`, but is annotated as returning the field's value. So a
type checker needs no plugin to notice that `name: int = field(1, STRING)` is wrong.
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
    """The arguments that declared a field, not yet checked. `Field` is the checked form."""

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
    """Declare a scalar or enum field that is zero or empty when unset, as in proto3.

    Such a field has no presence: a reader cannot tell whether it was set to zero or never set.
    """
    declaration = Declaration("field", number, type, name, json_name, validate_utf8)
    # A lambda has no `zero`, so its field starts as 0. `Schema.fields` corrects that on first use.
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
    """Declare a field that has presence, which means that it is `None` when unset.

    Every singular sub-message, and every member of a oneof, is declared this way.

    - `oneof` names a set of fields of which at most one may be set.
    - `default` is what `value_or_default` returns while the field is unset.
    - `required` makes `encode` refuse a message in which the field is unset.
    - `group` writes a sub-message between a start tag and an end tag, instead of after a length.
    - `extension` is the field's full name, if the `.proto` declares it in an `extend` block.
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
    """Declare a field that holds a list.

    A list of numbers is written packed, with one tag for the whole list, unless `packed=False`.
    Both forms are always read. `unordered` tells `diff` that the order of the elements does not
    matter. `group` and `extension` are as for `optional`.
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
    """Declare a map: a field that holds a dict. Its keys are integers, bools or strings."""
    declaration = Declaration("mapping", number, value, name, json_name, validate_utf8, key)
    return cast("dict[K, T]", _declare(declaration, default_factory=dict))
