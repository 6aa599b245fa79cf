"""A gRPC server and its client on loopback, with no generated stubs. Needs grpcio."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import grpc

from pywire import DOUBLE, Message, decode, encode, field, repeated


@dataclass(kw_only=True)
class Numbers(Message, name="stats.Numbers"):
    values: list[float] = repeated(1, DOUBLE)


@dataclass(kw_only=True)
class Mean(Message, name="stats.Mean"):
    value: float = field(1, DOUBLE)


def mean(request: Numbers, context: grpc.ServicerContext) -> Mean:
    return Mean(value=sum(request.values) / len(request.values))


# All that gRPC asks of a message type is a function to bytes and one back.
method = grpc.unary_unary_rpc_method_handler(mean, partial(decode, Numbers), encode)
service = grpc.method_handlers_generic_handler("stats.Stats", {"Mean": method})
server = grpc.server(ThreadPoolExecutor(1), [service])
port = server.add_insecure_port("127.0.0.1:0")
server.start()

with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
    call = channel.unary_unary("/stats.Stats/Mean", encode, partial(decode, Mean))
    print(call(Numbers(values=[1, 2, 6]), timeout=30))
server.stop(None).wait()
