"""`Service` and `Method`, which describe the remote calls that a server offers.

They correspond to a `service` block of a `.proto`, and to each `rpc` line in that block.
"""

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
    """One remote call: its name, and the message classes of its request and its response.

    `client_streaming` means that a call sends many requests. `server_streaming` means that it
    receives many responses.
    """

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
        """The name by which gRPC addresses the method, such as `/shop.Orders/Get`."""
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
            own = copy.copy(method)  # A copy, since another service may list the same method.
            own.service = self
            by_name[method.name] = own
        self.methods: Mapping[str, Method] = ByName("method", by_name)

    def __repr__(self) -> str:
        return f"<Service {self.name}>"


def _check_name(name: object, parts: list[str]) -> None:
    """Raise `SchemaError` unless `name` is an ASCII string and each of `parts` is an identifier."""
    if not (isinstance(name, str) and name.isascii() and all(map(str.isidentifier, parts))):
        raise SchemaError(f"expected a name that is valid in a .proto file, found {shown(name)}")
