"""The server's side of gRPC reflection: answering questions about the schema of its services."""

from __future__ import annotations

import weakref
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from typing import Any

from pywire.binary.writer import encode
from pywire.errors import SchemaError, shown
from pywire.extras import needs_extra
from pywire.model.services import Service
from pywire.proto.export.descriptor_sets import load_classes
from pywire.proto.linking.symbols import FieldSymbol
from pywire.schemas.grpc import reflection_v1, reflection_v1alpha

with needs_extra("rpc"):
    import grpc

VERSIONS = reflection_v1, reflection_v1alpha
"""The module of each version of the protocol, newest first."""

_REFLECTION_SERVICE_NAMES = {version.SERVER_REFLECTION.name for version in VERSIONS}

_catalogs: weakref.WeakKeyDictionary[object, _Catalog] = weakref.WeakKeyDictionary()
"""The catalog of each server.

Every call of `serve` with reflection adds to the server's catalog.
"""


def publish(service: Service, server: object) -> list[tuple[Service, object]]:
    """Add `service` to those that `server` describes to its clients.

    Returns the reflection services that the server does not have yet, with their implementations.
    """
    if server in _catalogs:
        _catalogs[server].add(service)
        return []
    catalog = _Catalog()
    catalog.add(service)
    _catalogs[server] = catalog
    servicer = _AsyncServicer if isinstance(server, grpc.aio.Server) else _Servicer
    return [(version.SERVER_REFLECTION, servicer(catalog, version)) for version in VERSIONS]


class _Catalog:
    """The published services of one server, and an index of their files."""

    index: _Index

    def __init__(self) -> None:
        self.services = {v.SERVER_REFLECTION.name: v.SERVER_REFLECTION for v in VERSIONS}

    def add(self, service: Service) -> None:
        """Add a service. If its schema clashes with an earlier one, raise and change nothing."""
        services = {**self.services, service.name: service}
        if service.registry is not None:
            # A Registry from `reflect` has its own copy of the reflection schema.
            services |= {
                n: s for n, s in service.registry.services.items() if n in _REFLECTION_SERVICE_NAMES
            }
        if not self._has_indexed(service):
            try:
                self.index = _Index(list(services.values()))
            except SchemaError as error:
                raise SchemaError(f"reflection cannot describe {service.name}: {error}") from None
        self.services = services

    def _has_indexed(self, service: Service) -> bool:
        """Whether `service` is already in the index, because its Registry was indexed earlier."""
        if service.registry is None:
            return False
        is_known = any(each.registry is service.registry for each in self.services.values())
        return is_known and service.name in self.index.symbols


class _Index:
    """The encoded files of some services, and the name of the file of each declaration."""

    def __init__(self, services: list[Service]) -> None:
        # Index every type of each Registry. An `Any` field can hold a message of any type, and a
        # client that receives such a message will ask for its type.
        registries = {id(s.registry): s.registry for s in services if s.registry is not None}
        types = [cls for registry in registries.values() for cls in registry.values()]
        schema = load_classes([*services, *types])

        self.files: dict[str, bytes] = {}
        self.imports: dict[str, list[str]] = {}
        for file in schema.descriptor_set().file:
            file.source_code_info = None  # Comments stay private, as with generated code.
            self.files[file.name or ""] = encode(file)
            self.imports[file.name or ""] = file.dependency

        self.symbols: dict[str, str] = {}
        self.extensions: dict[str, dict[int, str]] = defaultdict(dict)
        """For the full name of a message, the file of each of its extensions by number."""
        for symbol in schema.scopes.symbols:
            if symbol.kind not in ("file", "package"):
                self.symbols[symbol.name] = symbol.file.name
            if isinstance(symbol, FieldSymbol) and symbol.extendee:
                self.extensions[symbol.extendee.name][symbol.node.number] = symbol.file.name


class _Conversation:
    """Answers the requests of one call.

    A file that was already sent in this call is not sent again as the import of another file.
    """

    def __init__(self, catalog: _Catalog, version: Any) -> None:
        self._catalog = catalog
        self._version = version
        self._sent: set[str] = set()

    def answer(self, request: Any) -> Any:
        """The `ServerReflectionResponse` to a `ServerReflectionRequest`."""
        response = self._look_up(request)
        response.valid_host, response.original_request = request.host, request
        return response

    def _look_up(self, request: Any) -> Any:
        index = self._catalog.index
        if request.list_services is not None:
            return self._services()
        if request.file_by_filename is not None:
            name = request.file_by_filename
            return self._file(name, f"file named {shown(name)}")
        if request.file_containing_symbol is not None:
            name = request.file_containing_symbol
            return self._file(index.symbols.get(name), f"declaration named {shown(name)}")
        if request.file_containing_extension is not None:
            name = request.file_containing_extension.containing_type
            number = request.file_containing_extension.extension_number
            file = index.extensions.get(name, {}).get(number)
            return self._file(file, f"extension {number} of {shown(name)}")
        if request.all_extension_numbers_of_type is not None:
            return self._extension_numbers(request.all_extension_numbers_of_type)
        return self._error(grpc.StatusCode.INVALID_ARGUMENT, "the request asks for nothing")

    def _services(self) -> Any:
        version = self._version
        names = [version.ServiceResponse(name=name) for name in sorted(self._catalog.services)]
        listed = version.ListServiceResponse(service=names)
        return version.ServerReflectionResponse(list_services_response=listed)

    def _file(self, name: str | None, wanted: str) -> Any:
        """Return a response with the file `name` and its imports.

        If there is no such file, the response is an error that says "there is no {wanted}".
        """
        index, version = self._catalog.index, self._version
        if name is None or name not in index.files:
            return self._error(grpc.StatusCode.NOT_FOUND, f"there is no {wanted}")
        names = [name]
        for each in names:  # This list grows as files lead to their imports.
            unsent = [imported for imported in index.imports[each] if imported not in self._sent]
            self._sent.update([each, *unsent])
            names += unsent
        files = version.FileDescriptorResponse(
            file_descriptor_proto=[index.files[n] for n in names]
        )
        return version.ServerReflectionResponse(file_descriptor_response=files)

    def _extension_numbers(self, name: str) -> Any:
        index, version = self._catalog.index, self._version
        if name not in index.symbols:
            return self._error(grpc.StatusCode.NOT_FOUND, f"there is no type named {shown(name)}")
        numbers = version.ExtensionNumberResponse(
            base_type_name=name, extension_number=sorted(index.extensions.get(name, {}))
        )
        return version.ServerReflectionResponse(all_extension_numbers_response=numbers)

    def _error(self, status: grpc.StatusCode, reason: str) -> Any:
        error = self._version.ErrorResponse(error_code=status.value[0], error_message=reason)
        return self._version.ServerReflectionResponse(error_response=error)


class _Servicer:
    """The implementation of the reflection service for a blocking server."""

    def __init__(self, catalog: _Catalog, version: Any) -> None:
        self._catalog = catalog
        self._version = version

    def ServerReflectionInfo(self, requests: Iterator[Any], context: object) -> Iterator[Any]:
        return map(_Conversation(self._catalog, self._version).answer, requests)


class _AsyncServicer:
    """The implementation of the reflection service for a `grpc.aio` server."""

    def __init__(self, catalog: _Catalog, version: Any) -> None:
        self._catalog = catalog
        self._version = version

    async def ServerReflectionInfo(
        self, requests: AsyncIterator[Any], context: object
    ) -> AsyncIterator[Any]:
        conversation = _Conversation(self._catalog, self._version)
        async for request in requests:
            yield conversation.answer(request)
