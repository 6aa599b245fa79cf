"""Servers on loopback. `fill` puts the services on a server before the server starts."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager

import grpc

DIRECT = [("grpc.enable_http_proxy", 0)]
WAIT = {"timeout": 30}


@contextmanager
def running(fill):
    """A channel to a new server, and the server's address."""
    with ThreadPoolExecutor(4) as threads:
        server = grpc.server(threads)
        fill(server)
        address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        try:
            with grpc.insecure_channel(address, DIRECT) as channel:
                yield channel, address
        finally:
            server.stop(None).wait()


@asynccontextmanager
async def running_async(fill):
    """The same with `grpc.aio`."""
    server = grpc.aio.server()
    fill(server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    try:
        async with grpc.aio.insecure_channel(address, DIRECT) as channel:
            yield channel, address
    finally:
        await server.stop(None)
