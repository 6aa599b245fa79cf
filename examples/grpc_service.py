"""A gRPC server and its client on loopback, with no generated stubs. Needs grpcio."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import grpc

from pywire import DOUBLE, Message, Method, Service, field, repeated, rpc


@dataclass(kw_only=True)
class Numbers(Message, name="stats.Numbers"):
    values: list[float] = repeated(1, DOUBLE)


@dataclass(kw_only=True)
class Mean(Message, name="stats.Mean"):
    value: float = field(1, DOUBLE)


# For a service in a .proto file, this is load_proto(path).services["stats.Stats"].
STATS = Service("stats.Stats", [Method("Average", Numbers, Mean)])


class Stats:
    def Average(self, request: Numbers, context: grpc.ServicerContext) -> Mean:
        return Mean(value=sum(request.values) / len(request.values))


server = grpc.server(ThreadPoolExecutor(1))
rpc.serve(STATS, Stats(), server, reflection=True)  # So that grpcurl can list and call it.
port = server.add_insecure_port("127.0.0.1:0")
server.start()

with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
    print(rpc.client(STATS, channel).Average(Numbers(values=[1, 2, 6]), timeout=30))
server.stop(None).wait()
