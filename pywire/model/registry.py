"""`Registry`: the classes and services of a schema, by full name.

There is no registry for the whole process, so two schemas may use the same names.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from pywire.errors import SchemaError, shown, suggestion
from pywire.model.schema import full_name

if TYPE_CHECKING:
    from pywire.model.services import Service

T = TypeVar("T")


class UnknownTypeError(SchemaError, KeyError):
    """The schema does not declare a name. This is also a `KeyError`, so that `get` works."""


class ByName(Mapping[str, T]):
    """A read-only mapping that suggests a similar name when a name is missing.

    `what` is the word for its values in that error, such as "type" or "service".
    """

    def __init__(self, what: str, items: dict[str, T]) -> None:
        self._what = what
        self._items = items

    def __getitem__(self, name: str) -> T:
        if name not in self._items:
            with_package = [each for each in self._items if each.endswith(f".{name}")]
            hint = suggestion(with_package[0] if with_package else str(name), list(self._items))
            raise UnknownTypeError(f"there is no {self._what} named {shown(name)}{hint}")
        return self._items[name]

    def __contains__(self, name: object) -> bool:
        return name in self._items

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


class Registry(ByName[Any]):
    """A read-only mapping from full names, such as `shop.Order`, to message and enum classes.

    The attribute `services` maps full names to services in the same way. The classes are annotated
    as `Any`, because a type checker cannot know the fields of a class that is loaded at run time.
    """

    def __init__(self, classes: Iterable[type] = (), services: Iterable[Service] = ()) -> None:
        super().__init__("type", {})
        for cls in classes:
            first = self._items.setdefault(full_name(cls), cls)
            if first is not cls:
                both = f"{first.__qualname__} and {cls.__qualname__}"
                reason = f"two classes are both named {full_name(cls)}: {both}"
                raise SchemaError(f"{reason}; give each a name= of its own")
        self.services: Mapping[str, Service] = ByName("service", {s.name: s for s in services})

    def __repr__(self) -> str:
        return f"<Registry of {len(self)} types>"
