"""gRPC clients and servers with no generated stubs. Start with `calls`."""

from pywire.rpc.calls import client, serve
from pywire.rpc.reflection_client import reflect
from pywire.rpc.typed import (
    AsyncChannel,
    AsyncStreamStream,
    AsyncStreamUnary,
    AsyncUnaryStream,
    AsyncUnaryUnary,
    Channel,
    Requests,
    Response,
    Responses,
    StreamStream,
    StreamUnary,
    UnaryStream,
    UnaryUnary,
)

__all__ = [
    "AsyncChannel",
    "AsyncStreamStream",
    "AsyncStreamUnary",
    "AsyncUnaryStream",
    "AsyncUnaryUnary",
    "Channel",
    "Requests",
    "Response",
    "Responses",
    "StreamStream",
    "StreamUnary",
    "UnaryStream",
    "UnaryUnary",
    "client",
    "reflect",
    "serve",
]
