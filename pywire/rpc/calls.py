"""gRPC clients and servers for a `Service`, on a channel or a server that the caller made.

grpcio hides what goes wrong in a serializer: it logs the error and then either fails the call with
no reason or, in `grpc.aio`, sends an empty message. So messages are encoded here, before grpcio
sees them, and an error in encoding reaches the code that supplied the message.
"""

from __future__ import annotations

import inspect
from collections.abc import AsyncIterable, AsyncIterator, Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import EncodeError, PywireError, SchemaError, shown
from pywire.extras import needs_extra
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.model.services import Method, Service
from pywire.rpc.misspellings import check_handler_names
from pywire.rpc.reflection_server import publish

with needs_extra("rpc"):
    import grpc


def client(service: Service, channel: grpc.Channel | grpc.aio.Channel) -> Any:
    """Return a client that has a callable attribute for each method of `service`.

    Use the client like a stub that protoc generated: `client.Greet(request, timeout=30)`.
    """
    stubs = {method.name: _Stub(method, channel) for method in _methods(service)}
    if not hasattr(channel, "unary_unary"):
        raise PywireError(f"expected a grpcio channel, found {shown(channel)}")
    return SimpleNamespace(**stubs)


def serve(
    service: Service,
    implementation: object,
    server: grpc.Server | grpc.aio.Server,
    *,
    reflection: bool = False,
) -> None:
    """Have `server` answer calls to `service` with the methods of `implementation`.

    Each method takes `(request, context)`. If `implementation` lacks a method, calls to that method
    get the status UNIMPLEMENTED. If a method's name looks misspelt, `serve` raises a `SchemaError`.
    With `reflection`, the server lists and describes this service to clients such as grpcurl.
    """
    methods = [method for method in _methods(service) if hasattr(implementation, method.name)]
    check_handler_names(service, implementation)
    if service.methods and not methods:
        expected = f"an object with methods of {service.name} ({', '.join(service.methods)})"
        raise SchemaError(f"expected {expected}, found {shown(implementation)}, which has none")
    if not hasattr(server, "add_generic_rpc_handlers"):
        raise PywireError(f"expected a grpcio server, found {shown(server)}")
    if reflection:
        for reflection_service, servicer in publish(service, server):
            serve(reflection_service, servicer, server)
    handlers = {m.name: _handler(m, getattr(implementation, m.name), server) for m in methods}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.name, handlers)])


def _methods(service: Service) -> Iterable[Method]:
    if not isinstance(service, Service):
        raise SchemaError(f"expected a Service, found {shown(service)}")
    return service.methods.values()


def _kind(method: Method) -> str:
    """grpcio's name for one of the four kinds of method, such as `unary_stream`."""
    streams = method.client_streaming, method.server_streaming
    return "_".join("stream" if stream else "unary" for stream in streams)


def _encode(method: Method, role: str, message: Any) -> bytes:
    """Encode `message`, after checking that it has the class that `method` expects.

    `role` is "request" or "response".
    """
    cls = getattr(method, role)
    if not isinstance(message, cls):
        found = shown(message)
        if isinstance(message, Message):
            found = full_name(type(message))
            if found == full_name(cls):
                found += " from another schema"
        raise EncodeError(
            f"expected {full_name(cls)} as the {role} of {method.path}, found {found}"
        )
    return encode(message)


def _handler(method: Method, function: Callable[..., Any], server: object) -> Any:
    """Return grpcio's handler for one method, which calls `function` with decoded requests."""
    new_handler = getattr(grpc, f"{_kind(method)}_rpc_method_handler")
    read, write = partial(decode, method.request), partial(_encode, method, "response")
    if isinstance(server, grpc.aio.Server):
        # Unlike a blocking server, a `grpc.aio` server tells the client why encoding failed.
        return new_handler(function, read, write)
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise SchemaError(f"the handler of {method.path} is async, so it needs a grpc.aio server")

    def answer(request: Any, context: Any, send: Any = None) -> Any:
        if send is not None:  # grpcio passes this to a handler that is `experimental_non_blocking`.
            return function(request, context, partial(_send_response, method, context, send))
        result = function(request, context)
        return map(write, result) if method.server_streaming else write(result)

    for setting in ("experimental_non_blocking", "experimental_thread_pool"):
        setattr(answer, setting, getattr(function, setting, None))
    return new_handler(answer, read)


def _send_response(method: Method, context: Any, send: Any, response: Any) -> None:
    """Send one response of a non-blocking handler, or end the call if `response` is `None`.

    The handler may call this from its own thread, where grpcio would not see an exception. So if
    the response cannot be encoded, this function itself ends the call with an error status.
    """
    try:
        data = None if response is None else _encode(method, "response", response)
    except EncodeError as error:
        context.set_code(grpc.StatusCode.UNKNOWN)
        context.set_details(str(error))
        data = None
    send(data)


class _Stub:
    """A client's callable for one method.

    Further arguments, such as `timeout` and `metadata`, are passed on to grpcio.
    """

    def __init__(self, method: Method, channel: Any) -> None:
        self._method = method
        self._channel = channel

    def __call__(self, request: Any = None, *arguments: Any, **options: Any) -> Any:
        return self._start("__call__", request, arguments, options)

    def with_call(self, request: Any = None, *arguments: Any, **options: Any) -> Any:
        """Call the method, and return the response and grpcio's call object, which has metadata."""
        return self._start("with_call", request, arguments, options)

    def future(self, request: Any = None, *arguments: Any, **options: Any) -> Any:
        """Start the call, and return a future of the response."""
        return self._start("future", request, arguments, options)

    def __repr__(self) -> str:
        return f"<client of {self._method.path}>"

    def _start(self, call_style: str, request: Any, arguments: Any, options: Any) -> Any:
        """Start a call with grpcio's method `call_style`: "__call__", "with_call" or "future".

        A finished response is returned as it is. A call that is still in progress, such as a future
        or a stream, is wrapped in a `_Call`.
        """
        method, codec = self._method, _CallCodec(self._method)
        if method.client_streaming:
            data = codec.encode_stream(options.pop("request_iterator", request))  # grpcio's name.
        else:
            data = codec.encode(request)
        stub = getattr(self._channel, _kind(method))(
            method.path, response_deserializer=codec.decode
        )
        try:
            result = getattr(stub, call_style)(data, *arguments, **options)
        except grpc.RpcError:
            with codec.raising_stored_error():
                raise
        return result if isinstance(result, (Message, tuple)) else _Call(result, codec)


class _CallCodec:
    """Encodes the requests of one call, and decodes its responses.

    grpcio runs much of this work in its own thread or task, where the caller would not see an
    error. So an error is stored, and raised when the caller next waits for a response.
    """

    def __init__(self, method: Method) -> None:
        self._method = method
        self._error: PywireError | None = None

    def encode(self, request: Any) -> bytes:
        return _encode(self._method, "request", request)

    def encode_stream(self, requests: Any) -> Any:
        if isinstance(requests, AsyncIterable):
            return (self._storing_error(self.encode, request) async for request in requests)
        if isinstance(requests, Iterable):
            return (self._storing_error(self.encode, request) for request in requests)
        # With `None`, the caller of a `grpc.aio` method sends the requests later with `write`.
        if requests is not None:
            expected = f"an iterable of requests for {self._method.path}"
            raise EncodeError(f"expected {expected}, found {shown(requests)}")
        return None

    def decode(self, data: bytes) -> Any:
        return self._storing_error(partial(decode, self._method.response), data)

    @contextmanager
    def raising_stored_error(self) -> Iterator[None]:
        """After the block, raise any stored error, in the place of grpcio's result or error."""
        try:
            yield
        finally:
            if self._error:
                raise self._error from None

    def _storing_error(self, convert: Callable[[Any], Any], value: Any) -> Any:
        try:
            return convert(value)
        except PywireError as error:
            self._error = error
            raise


class _Call:
    """Wraps grpcio's object for a call in progress, and raises the errors that `_CallCodec` stored.

    Other attributes are passed on to grpcio's object. Only this wrapper refers to that object, so
    grpcio still cancels the call when the caller drops the wrapper.
    """

    def __init__(self, call: Any, codec: _CallCodec) -> None:
        self._call = call
        self._codec = codec

    def __getattr__(self, name: str) -> Any:
        return getattr(self._call, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type[Any]:
        """The wrapped object's class, so that `isinstance(call, grpc.Future)` and the like work."""
        return type(self._call)

    def __repr__(self) -> str:
        return repr(self._call)

    def add_done_callback(self, fn: Callable[[Any], object]) -> None:
        """Have `fn` called with this object when the call ends."""
        self._call.add_done_callback(lambda _: fn(self))

    def exception(self, timeout: float | None = None) -> Any:
        """Return the error that `result` would raise, or `None`."""
        try:
            with self._codec.raising_stored_error():
                return self._call.exception(timeout)
        except PywireError as error:
            return error

    def result(self, timeout: float | None = None) -> Any:
        """Wait for the response of a future, and return the response."""
        with self._codec.raising_stored_error():
            return self._call.result(timeout)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        with self._codec.raising_stored_error():
            return next(self._call)

    def __await__(self) -> Generator[Any, None, Any]:
        with self._codec.raising_stored_error():
            return (yield from self._call.__await__())

    def __aiter__(self) -> AsyncIterator[Any]:
        return self

    async def __anext__(self) -> Any:
        with self._codec.raising_stored_error():
            return await anext(aiter(self._call))

    async def read(self) -> Any:
        """The next response of a `grpc.aio` stream, or `grpc.aio.EOF`."""
        with self._codec.raising_stored_error():
            return await self._call.read()

    async def write(self, request: Any) -> None:
        """Send one request on a `grpc.aio` stream."""
        await self._call.write(self._codec.encode(request))
