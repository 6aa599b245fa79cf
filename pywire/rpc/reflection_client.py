"""`reflect`: asks a server for its schema, with the protocol called gRPC reflection.

Requests are sent in rounds, with one streaming call for each round. The answers of one round decide
the requests of the next. `_SchemaCollector` makes the requests and keeps the answers, for both a
blocking channel and a `grpc.aio` channel. Only the loop that waits for the answers is written
twice, since one needs `for` and the other `async for`.
"""

from __future__ import annotations

import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, overload

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import DecodeError, SchemaError, printable, shown
from pywire.extras import needs_extra
from pywire.model.registry import Registry
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.proto.loading.descriptor_sets import read_descriptors
from pywire.proto.registry import registry_of
from pywire.rpc.calls import client
from pywire.rpc.reflection_server import VERSIONS
from pywire.schemas.google import DescriptorProto, FileDescriptorProto, FileDescriptorSet

with needs_extra("rpc"):
    import grpc

_NO_REFLECTION = "the server does not offer reflection, in version v1 or v1alpha"


@overload
def reflect(channel: grpc.Channel, *, timeout: float = 30, **options: Any) -> Registry: ...
@overload
def reflect(
    channel: grpc.aio.Channel, *, timeout: float = 30, **options: Any
) -> Coroutine[Any, Any, Registry]: ...
def reflect(channel: Any, *, timeout: float = 30, **options: Any) -> Any:
    """Return a Registry of the services that a server lists, and of the types that they use.

    On a `grpc.aio` channel, await the result. `timeout` is the seconds allowed for all calls
    together. Further arguments, such as `metadata`, go to grpcio with each call.
    """
    collectors = _collectors(channel, timeout, options)
    if isinstance(channel, grpc.aio.Channel):
        return _reflect_async(collectors)
    for collector in collectors:
        with _unless_unimplemented():
            for requests in collector.rounds():
                for response in collector.call(requests):
                    collector.store(response)
            return collector.registry()
    raise SchemaError(_NO_REFLECTION)


async def _reflect_async(collectors: Iterator[_SchemaCollector]) -> Registry:
    for collector in collectors:
        with _unless_unimplemented():
            for requests in collector.rounds():
                async for response in collector.call(requests):
                    collector.store(response)
            return collector.registry()
    raise SchemaError(_NO_REFLECTION)


def _collectors(channel: Any, timeout: float, options: Any) -> Iterator[_SchemaCollector]:
    """Yield a collector for each version of the protocol, newest first. They share one deadline."""
    deadline = time.monotonic() + timeout
    for version in VERSIONS:
        yield _SchemaCollector(version, channel, deadline, options)


@contextmanager
def _unless_unimplemented() -> Iterator[None]:
    """Leave the block quietly if the server lacks this version of the protocol."""
    try:
        yield
    except grpc.RpcError as error:
        if error.code() is not grpc.StatusCode.UNIMPLEMENTED:
            raise


class _SchemaCollector:
    """Collects a server's answers, and decides what to ask next, in one version of the protocol."""

    def __init__(self, version: Any, channel: Any, deadline: float, options: Any) -> None:
        self._stub = client(version.SERVER_REFLECTION, channel).ServerReflectionInfo
        self._deadline = deadline
        self._options = options
        self._version = version
        self._services: set[str] | None = None
        self._files: dict[str, FileDescriptorProto] = {}
        self._follow_ups: list[Any] = []
        """The requests for the next round, such as for the imports of a file just received."""

    def rounds(self) -> Iterator[list[Any]]:
        """Yield a list of requests for each call.

        Pass all responses of a call to `store` before taking the next list.
        """
        requests = [self._version.ServerReflectionRequest(list_services="")]
        asked: set[bytes] = set()
        while requests:
            yield requests
            requests = []
            for request in self._follow_ups:
                encoded = encode(request)
                if encoded not in asked and request.file_by_filename not in self._files:
                    asked.add(encoded)
                    requests.append(request)
            self._follow_ups.clear()

    def call(self, requests: list[Any]) -> Any:
        """Start a call with these requests, and return its stream of responses."""
        return self._stub(requests, timeout=self._deadline - time.monotonic(), **self._options)

    def store(self, response: Any) -> None:
        """Store a response. Errors are ignored: `registry` later reports what is missing."""
        if response.list_services_response is not None:
            self._services = {each.name for each in response.list_services_response.service}
            for name in sorted(self._services):
                self._ask_later(file_containing_symbol=name)
        elif response.file_descriptor_response is not None:
            for data in response.file_descriptor_response.file_descriptor_proto:
                self._store_file(data)
        elif response.all_extension_numbers_response is not None:
            extensions = response.all_extension_numbers_response
            for number in extensions.extension_number:
                extension = self._version.ExtensionRequest(
                    containing_type=extensions.base_type_name, extension_number=number
                )
                self._ask_later(file_containing_extension=extension)

    def registry(self) -> Registry:
        """Return a Registry of the received files.

        A service in those files is left out if the server does not list the service.
        """
        if self._services is None:
            raise SchemaError("the server's reflection does not list its services")
        files = self._files.values()
        described = {_in_package(file, each.name) for file in files for each in file.service}
        if missing := sorted(self._services - described):
            raise SchemaError(f"the server lists {shown(missing[0])}, but does not describe it")
        imported = {name for file in files for name in file.dependency}
        if missing := sorted(imported - self._files.keys() - BUNDLED_FILES.keys()):
            raise SchemaError(f"the server's schema imports {shown(missing[0])}, which it lacks")
        for file in files:
            listed = [s for s in file.service if _in_package(file, s.name) in self._services]
            if listed != file.service:  # Comments are stored by position, and would now be wrong.
                file.service, file.source_code_info = listed, None
        roots = [name for name, file in self._files.items() if file.service or name not in imported]
        data = encode(FileDescriptorSet(file=list(files)))
        return registry_of(*read_descriptors(data, "", roots), data)

    def _store_file(self, data: bytes) -> None:
        try:
            file = decode(FileDescriptorProto, data)
        except DecodeError as error:
            reason = f"the server sent a faulty file descriptor: {printable(str(error))}"
            raise SchemaError(reason) from None
        file_name = file.name or ""
        if file_name in self._files:
            return
        self._files[file_name] = file
        for name in file.dependency + file.option_dependency:
            self._ask_later(file_by_filename=name)
        # Do not ask for the extensions of the types in `google.protobuf`. The answer would be every
        # custom option that the server has loaded. The options that this schema uses are in files
        # that the schema imports, so they arrive anyway.
        if file.package != "google.protobuf":
            for name in _extendable(file.message_type):
                self._ask_later(all_extension_numbers_of_type=_in_package(file, name))

    def _ask_later(self, **question: Any) -> None:
        self._follow_ups.append(self._version.ServerReflectionRequest(**question))


def _in_package(file: FileDescriptorProto, name: str | None) -> str:
    """The full name of a declaration of `file`."""
    return f"{file.package}.{name}" if file.package else f"{name}"


def _extendable(messages: list[DescriptorProto]) -> Iterator[str]:
    """The names of the messages, nested ones too, that another file may extend."""
    for message in messages:
        if message.extension_range:
            yield f"{message.name}"
        yield from (f"{message.name}.{name}" for name in _extendable(message.nested_type))
