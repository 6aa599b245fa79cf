"""gRPC clients and servers with no generated stubs. Start with `calls`."""

from pywire.rpc.calls import client, serve
from pywire.rpc.reflection_client import reflect

__all__ = ["client", "reflect", "serve"]
