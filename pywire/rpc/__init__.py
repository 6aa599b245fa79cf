"""gRPC clients and servers with no generated stubs. Start with `calls`."""

from pywire.rpc.calls import client, serve

__all__ = ["client", "serve"]
