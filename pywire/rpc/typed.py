"""Types for the annotations of clients and servicers. Nothing here runs during a call.

Each kind of method has a type with two parameters, the request and the response, as in
`UnaryStream[Name, Greeting]`. The types are declared here and not taken from grpcio, which ships no
annotations, so a wrong request or response is found even where `types-grpcio` is not installed.
"""

from __future__ import annotations

from collections.abc import (
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Generator,
    Iterable,
    Iterator,
)
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict, TypeVar

from pywire.extras import needs_extra

with needs_extra("rpc"):
    import grpc

if TYPE_CHECKING:
    from typing_extensions import Unpack  # `typing` has it from Python 3.11.

T = TypeVar("T")
In = TypeVar("In", contravariant=True)
Out = TypeVar("Out", covariant=True)

Channel: TypeAlias = grpc.Channel
AsyncChannel: TypeAlias = grpc.aio.Channel

Response: TypeAlias = T | Awaitable[T]
"""The result of a handler with one response, which may be a `def` or an `async def`."""

Responses: TypeAlias = Iterable[T] | AsyncIterable[T] | Awaitable[None]
"""The result of a handler that yields its responses, or sends them with `await context.write`."""


class Requests(Iterator[Out], AsyncIterator[Out]):
    """The type of the stream of requests that a handler receives.

    It has both bases, so that a handler may annotate its parameter as either kind of iterator.
    """


class _Options(TypedDict, total=False):
    """The keywords that grpcio takes for every call."""

    timeout: float | None
    metadata: Iterable[tuple[str, str | bytes]] | grpc.aio.Metadata | None
    credentials: grpc.CallCredentials | None
    wait_for_ready: bool | None
    compression: grpc.Compression | None


class _BlockingCall(Protocol):
    """A call in progress on a blocking channel."""

    def cancel(self) -> bool: ...
    def is_active(self) -> bool: ...
    def time_remaining(self) -> float | None: ...
    def add_callback(self, callback: Callable[[], object]) -> bool: ...
    def code(self) -> grpc.StatusCode: ...
    def details(self) -> str: ...
    def initial_metadata(self) -> Any: ...
    def trailing_metadata(self) -> Any: ...


class _BlockingResponseStream(_BlockingCall, Iterator[Out], Protocol[Out]):
    """A call on a blocking channel that has a stream of responses."""


class UnaryUnary(Protocol[In, T]):
    """A client's method that sends one request and returns one response."""

    def __call__(self, request: In, **options: Unpack[_Options]) -> T: ...
    def with_call(self, request: In, **options: Unpack[_Options]) -> tuple[T, grpc.Call]: ...
    def future(self, request: In, **options: Unpack[_Options]) -> grpc.Future[T]: ...


class UnaryStream(Protocol[In, Out]):
    """A client's method that sends one request and returns an iterator of responses."""

    def __call__(
        self, request: In, **options: Unpack[_Options]
    ) -> _BlockingResponseStream[Out]: ...


class StreamUnary(Protocol[In, T]):
    """A client's method that sends an iterable of requests and returns one response."""

    def __call__(self, request_iterator: Iterable[In], **options: Unpack[_Options]) -> T: ...
    def with_call(
        self, request_iterator: Iterable[In], **options: Unpack[_Options]
    ) -> tuple[T, grpc.Call]: ...
    def future(
        self, request_iterator: Iterable[In], **options: Unpack[_Options]
    ) -> grpc.Future[T]: ...


class StreamStream(Protocol[In, Out]):
    """A client's method that sends an iterable of requests and returns an iterator of responses."""

    def __call__(
        self, request_iterator: Iterable[In], **options: Unpack[_Options]
    ) -> _BlockingResponseStream[Out]: ...


class _AsyncCall(Protocol):
    """A call in progress on a `grpc.aio` channel."""

    def cancel(self) -> bool: ...
    def cancelled(self) -> bool: ...
    def done(self) -> bool: ...
    def time_remaining(self) -> float | None: ...
    def add_done_callback(self, callback: Callable[[Any], object]) -> None: ...
    async def wait_for_connection(self) -> None: ...
    async def code(self) -> grpc.StatusCode: ...
    async def details(self) -> str: ...
    async def initial_metadata(self) -> grpc.aio.Metadata: ...
    async def trailing_metadata(self) -> grpc.aio.Metadata: ...


class _AsyncUnaryResponse(_AsyncCall, Protocol[Out]):
    """A call with one response. Awaiting the call gives that response."""

    def __await__(self) -> Generator[Any, None, Out]: ...


class _AsyncResponseStream(_AsyncCall, Protocol[Out]):
    """A call with a stream of responses. After the last response, `read` gives `grpc.aio.EOF`."""

    def __aiter__(self) -> AsyncIterator[Out]: ...
    async def read(self) -> Out | Any: ...


class _AsyncRequestStream(Protocol[In]):
    """A call with a stream of requests."""

    async def write(self, request: In) -> None: ...
    async def done_writing(self) -> None: ...


class _AsyncStreamUnaryCall(
    _AsyncRequestStream[In], _AsyncUnaryResponse[Out], Protocol[In, Out]
): ...


class _AsyncStreamStreamCall(
    _AsyncRequestStream[In], _AsyncResponseStream[Out], Protocol[In, Out]
): ...


class AsyncUnaryUnary(Protocol[In, Out]):
    """An asyncio client's method that sends one request. Await the call for the response."""

    def __call__(self, request: In, **options: Unpack[_Options]) -> _AsyncUnaryResponse[Out]: ...


class AsyncUnaryStream(Protocol[In, Out]):
    """An asyncio client's method that sends one request. Use `async for` for the responses."""

    def __call__(self, request: In, **options: Unpack[_Options]) -> _AsyncResponseStream[Out]: ...


class AsyncStreamUnary(Protocol[In, Out]):
    """An asyncio client's method that sends a stream. Await the call for the response."""

    def __call__(
        self,
        request_iterator: Iterable[In] | AsyncIterable[In] | None = None,
        **options: Unpack[_Options],
    ) -> _AsyncStreamUnaryCall[In, Out]: ...


class AsyncStreamStream(Protocol[In, Out]):
    """An asyncio client's method that sends a stream. Use `async for` for the responses."""

    def __call__(
        self,
        request_iterator: Iterable[In] | AsyncIterable[In] | None = None,
        **options: Unpack[_Options],
    ) -> _AsyncStreamStreamCall[In, Out]: ...
