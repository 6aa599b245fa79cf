"""`Registry`: classes by full name. There is none for the process, so names never clash."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pywire.errors import SchemaError, shown, suggestion
from pywire.model.schema import full_name


class UnknownTypeError(SchemaError, KeyError):
    """A name that a Registry does not hold. It is a `KeyError` too, as a mapping promises."""


class Registry(Mapping[str, Any]):
    """A read-only mapping from full names to message and enum classes.

    The classes are typed `Any`: no type checker can know the fields of one loaded at run time.
    """

    def __init__(self, classes: Iterable[type] = ()) -> None:
        self._classes: dict[str, type] = {}
        for cls in classes:
            if self._classes.setdefault(full_name(cls), cls) is not cls:
                raise SchemaError(f"two classes are both named {full_name(cls)}")

    def __getitem__(self, name: str) -> Any:
        if name not in self._classes:
            hint = suggestion(str(name), list(self._classes))
            raise UnknownTypeError(f"there is no type named {shown(name)}{hint}")
        return self._classes[name]

    def __contains__(self, name: object) -> bool:
        return name in self._classes

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)

    def __len__(self) -> int:
        return len(self._classes)

    def __repr__(self) -> str:
        return f"<Registry of {len(self)} types>"
