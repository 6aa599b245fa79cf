"""`Service` and `Method`: what a `service` block of a `.proto` declares."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from pywire.errors import SchemaError, shown
from pywire.model.registry import ByName
from pywire.model.schema import schema_of

if TYPE_CHECKING:
    from pywire.model.registry import Registry


@dataclasses.dataclass
class Method:
    """One `rpc`: its name, its two message classes, and which of them come as a stream."""

    name: str
    request: type[Any]
    response: type[Any]
    _: dataclasses.KW_ONLY
    client_streaming: bool = False
    server_streaming: bool = False
    service: Service | None = dataclasses.field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        _check_name(self.name, [self.name])
        schema_of(self.request)
        schema_of(self.response)

    @property
    def path(self) -> str:
        """What gRPC calls the method, such as `/shop.Orders/Get`."""
        if self.service is None:
            raise SchemaError(f"the method {self.name} belongs to no service, so it has no path")
        return f"/{self.service.name}/{self.name}"


class Service:
    """A service: its full name, and its methods by their names."""

    def __init__(self, name: str, methods: Iterable[Method]) -> None:
        _check_name(name, str(name).split("."))
        self.name = name
        self.registry: Registry | None = None
        """The Registry that the service was loaded into, if it was not written by hand."""
        by_name: dict[str, Method] = {}
        for method in methods:
            if not isinstance(method, Method):
                raise SchemaError(f"{name}: expected a Method, found {shown(method)}")
            if method.name in by_name:
                raise SchemaError(f"{name}: two methods are both named {method.name}")
            by_name[method.name] = own = copy.copy(method)  # Another service may list it too.
            own.service = self
        self.methods: Mapping[str, Method] = ByName("method", by_name)

    def __repr__(self) -> str:
        return f"<Service {self.name}>"


def _check_name(name: object, parts: list[str]) -> None:
    if not (isinstance(name, str) and name.isascii() and all(map(str.isidentifier, parts))):
        raise SchemaError(f"expected a name as a .proto file has it, found {shown(name)}")
