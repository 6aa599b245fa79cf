"""Prints the code for a service: the `Service`, two typed clients, and a base class for servers.

The code names `pywire.rpc` only in annotations and inside functions, so a module with services can
be imported where grpcio is not installed.
"""

from __future__ import annotations

import keyword
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pywire.model.services import Method, Service
from pywire.proto.export.as_python.classes import ClassPlan
from pywire.proto.export.as_python.layout import (
    bracketed,
    docstring,
    indented,
    joined,
    nested_item,
    with_fmt_skip,
)
from pywire.proto.export.as_python.references import References
from pywire.proto.python_names import is_attribute_in_source, python_names


class ServiceNames(NamedTuple):
    """A service, and the names that a module declares for it."""

    service: Service
    variable: str
    client: str
    async_client: str
    servicer: ClassPlan


def name_services(services: Sequence[Service], taken: set[str]) -> list[ServiceNames]:
    """Choose the names for some services, and add those names to `taken`."""

    def choose(wanted: Iterable[str]) -> list[str]:
        chosen = python_names(wanted, is_attribute_in_source, taken)
        taken.update(chosen)
        return chosen

    short_names = [service.name.rpartition(".")[2] for service in services]
    found = []
    for service, short, variable in zip(services, short_names, choose(short_names), strict=True):
        client, async_client, name = choose(
            f"{short}{role}" for role in ("Client", "AsyncClient", "Servicer")
        )
        attributes = python_names(service.methods, is_attribute_in_source)
        servicer = ClassPlan(service, [], None, (name,))
        servicer.attributes = dict(zip(service.methods, attributes, strict=True))
        found.append(ServiceNames(service, variable, client, async_client, servicer))
    return found


class ServicePrinter:
    """Prints one service. `comments` has the lines of each comment, by full name."""

    def __init__(
        self, names: ServiceNames, references: References, comments: Mapping[str, list[str]]
    ) -> None:
        self._names = names
        self._methods = names.service.methods.values()
        self._references = references
        self._imported = references.imported
        self._comments = comments
        self._rpc = f"{references.imports.module('pywire')}.rpc"

    def lines(self, text: list[str]) -> list[str]:
        """Return the lines of the `Service`, the two client classes and the servicer's base.

        `text` is the docstring of the `Service`.
        """
        clients = self._client(is_async=False), self._client(is_async=True)
        return joined([self._declaration() + text, *clients, self._servicer()], 2)

    def _declaration(self) -> list[str]:
        methods = []
        for method in self._methods:
            arguments = [f'"{method.name}"', *self._types(method)]
            if method.client_streaming:
                arguments.append("client_streaming=True")
            if method.server_streaming:
                arguments.append("server_streaming=True")
            methods.append(nested_item(f"{self._imported('pywire.Method')}(", arguments, ")", 2))
        head = f"{self._names.variable} = {self._imported('pywire.Service')}("
        arguments = [f'"{self._names.service.name}"', nested_item("[", methods, "]", 1)]
        return with_fmt_skip(bracketed(head, arguments, ")", 0), 0)

    def _client(self, is_async: bool) -> list[str]:
        name, prefix, channel_kind = self._names.client, "", "a blocking"
        if is_async:
            name, prefix, channel_kind = self._names.async_client, "Async", "a `grpc.aio`"
        this, channel, calls = map(self._references.imports.unused, ("self", "channel", "calls"))
        head = f"{self._rpc}.client("
        if self._methods:
            head = f"{calls} = {head}"
        body = with_fmt_skip(bracketed(head, [self._names.variable, channel], ")", 2), 2)
        for method in self._methods:
            attribute = self._names.servicer.attributes[method.name]
            value = f"{calls}.{method.name}"
            if keyword.iskeyword(method.name) or method.name.startswith("__"):
                value = f'{self._imported("builtins.getattr")}({calls}, "{method.name}")'
            head = f"{this}.{attribute}: {self._rpc}.{prefix}{_kind(method)}["
            body += with_fmt_skip(bracketed(head, self._types(method), f"] = {value}", 2), 2)
            body += self._docstring(method)
        parameters = [this, f"{channel}: {self._rpc}.{prefix}Channel"]
        constructor = bracketed("def __init__(", parameters, ") -> None:", 1) + indented(body)
        text = docstring([f"Calls the service on {channel_kind} channel."])
        return [f"class {name}:", *indented(joined([text, constructor], 1))]

    def _servicer(self) -> list[str]:
        """Return the lines of the base class for the user's implementation of the service.

        The methods are under `if TYPE_CHECKING:`, so at run time a subclass inherits none of them.
        That lets `serve` see which methods the subclass really implements.
        """
        servicer = self._names.servicer
        # `serve` finds a handler by the method's name in the schema. So leave out a method whose
        # name cannot follow `def`, such as `import`.
        methods = [m for m in self._methods if servicer.attributes[m.name] == m.name]
        handlers = joined(map(self._handler, methods), 1)
        body = docstring(["The base of a class that answers calls to the service."])
        if handlers:
            condition = f"if {self._imported('typing.TYPE_CHECKING', servicer)}:"
            body += ["", condition, "", *indented(handlers)]
        base = self._imported("typing.Protocol")
        return bracketed(f"class {servicer.path[0]}(", [base], "):", 0) + indented(body)

    def _handler(self, method: Method) -> list[str]:
        servicer = self._names.servicer
        request, response = self._types(method, servicer)
        received = f"request: {request}"
        if method.client_streaming:
            received = f"requests: {self._rpc}.Requests[{request}]"
        result = "Responses" if method.server_streaming else "Response"
        parameters = ["self", received, f"context: {self._imported('typing.Any', servicer)}", "/"]
        tail = f") -> {self._rpc}.{result}[{response}]:"
        signature = with_fmt_skip(bracketed(f"def {method.name}(", parameters, tail, 2), 2)
        text = self._docstring(method) or docstring([f"Answer a call of `{method.name}`."])
        return [f"@{self._imported('abc.abstractmethod', servicer)}", *signature, *indented(text)]

    def _types(self, method: Method, user: ClassPlan | None = None) -> list[str]:
        """Return the expressions for the request class and the response class of a method."""
        classes = method.request, method.response
        return [self._references.declared(cls, user).text for cls in classes]

    def _docstring(self, method: Method) -> list[str]:
        return docstring(self._comments[f"{self._names.service.name}.{method.name}"])


def _kind(method: Method) -> str:
    """Return the name of the method's type in `pywire.rpc`, such as `UnaryStream`."""
    streams = method.client_streaming, method.server_streaming
    return "".join("Stream" if is_stream else "Unary" for is_stream in streams)
