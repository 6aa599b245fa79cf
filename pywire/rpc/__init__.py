"""gRPC clients and servers with no generated stubs, on top of the package grpcio.

Start with `calls`, which has `client` and `serve`. `misspellings` checks the names of a server's
handlers. Reflection lets a client ask a server for its schema: `reflection_client` asks, and
`reflection_server` answers. `typed` has types for annotating clients and servers.
"""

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
