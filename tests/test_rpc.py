"""pywire's client against Google's generated server on loopback, and the other way round."""

import asyncio
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from importlib import import_module
from types import SimpleNamespace

import grpc
import pytest
from grpc_tools import protoc

from pywire import (
    DecodeError,
    EncodeError,
    Method,
    PywireError,
    SchemaError,
    Service,
    load_proto,
    rpc,
)
from pywire.schemas.google import Empty

SOURCE = """
syntax = "proto3";
package sums;
message Number { int32 value = 1; }
message Total { int64 value = 1; }
service Sums {
  rpc Double(Number) returns (Total);
  rpc Count(Number) returns (stream Total);
  rpc Add(stream Number) returns (Total);
  rpc Running(stream Number) returns (stream Total);
}
"""
DIRECT = [("grpc.enable_http_proxy", 0)]
WAIT = {"timeout": 30}


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    """For each library, its classes and its ways to make a client and to fill a server."""
    folder = tmp_path_factory.mktemp("rpc")
    (folder / "sums.proto").write_text(SOURCE, encoding="utf-8")
    outputs = f"--python_out={folder}", f"--grpc_python_out={folder}"
    assert protoc.main(["protoc", f"-I{folder}", *outputs, "sums.proto"]) == 0
    sys.path.insert(0, str(folder))
    messages, stubs = import_module("sums_pb2"), import_module("sums_pb2_grpc")
    sys.path.remove(str(folder))
    registry = load_proto(folder / "sums.proto")
    service = registry.services["sums.Sums"]
    return {
        "pywire": SimpleNamespace(
            Number=registry["sums.Number"],
            Total=registry["sums.Total"],
            client=partial(rpc.client, service),
            serve=partial(rpc.serve, service),
        ),
        "google": SimpleNamespace(
            Number=messages.Number,
            Total=messages.Total,
            client=stubs.SumsStub,
            serve=stubs.add_SumsServicer_to_server,
        ),
    }


class Sums:
    def __init__(self, total):
        self.total = total

    def Double(self, request, context):
        if request.value < 0:
            context.abort(grpc.StatusCode.OUT_OF_RANGE, "negative")
        context.set_trailing_metadata([("seen", dict(context.invocation_metadata()).get("k", ""))])
        return self.total(value=2 * request.value)

    def Count(self, request, context):
        return (self.total(value=value) for value in range(request.value))

    def Add(self, requests, context):
        return self.total(value=sum(request.value for request in requests))

    def Running(self, requests, context):
        total = 0
        for request in requests:
            total += request.value
            yield self.total(value=total)


class AsyncSums(Sums):
    async def Double(self, request, context):
        return self.total(value=2 * request.value)

    async def Count(self, request, context):
        for value in range(request.value):
            await context.write(self.total(value=value))

    async def Add(self, requests, context):
        return self.total(value=sum([request.value async for request in requests]))

    async def Running(self, requests, context):
        total = 0
        async for request in requests:
            total += request.value
            yield self.total(value=total)


@contextmanager
def connected(client, serve, implementation):
    with ThreadPoolExecutor(2) as threads:
        server = grpc.server(threads)
        serve(implementation, server)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            with grpc.insecure_channel(f"127.0.0.1:{port}", DIRECT) as channel:
                yield client(channel)
        finally:
            server.stop(None).wait()


@asynccontextmanager
async def connected_async(client, serve, implementation):
    server = grpc.aio.server()
    serve(implementation, server)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    try:
        async with grpc.aio.insecure_channel(f"127.0.0.1:{port}", DIRECT) as channel:
            yield client(channel)
    finally:
        await server.stop(None)


both_ways = pytest.mark.parametrize(("near", "far"), [("pywire", "google"), ("google", "pywire")])


@both_ways
def test_all_four_kinds_of_method_work(sides, near, far):
    near, far = sides[near], sides[far]
    numbers, total = [near.Number(value=value) for value in (1, 2, 3)], near.Total
    with connected(near.client, far.serve, Sums(far.Total)) as sums:
        assert sums.Double(numbers[2], **WAIT) == total(value=6)
        assert list(sums.Count(numbers[1], **WAIT)) == [total(), total(value=1)]
        assert sums.Add(iter(numbers), **WAIT) == total(value=6)
        assert [each.value for each in sums.Running(iter(numbers), **WAIT)] == [1, 3, 6]
        assert sums.Add.future(request_iterator=iter(numbers), **WAIT).result() == total(value=6)
        assert len([*sums.Running(request_iterator=iter(numbers), **WAIT)]) == 3
        response, call = sums.Double.with_call(numbers[0], metadata=[("k", "v")], **WAIT)
        assert (response, dict(call.trailing_metadata())) == (total(value=2), {"seen": "v"})
        with pytest.raises(grpc.RpcError) as caught:
            sums.Double(near.Number(value=-1), **WAIT)
        assert caught.value.code() is grpc.StatusCode.OUT_OF_RANGE


@both_ways
@pytest.mark.parametrize("implementation", [AsyncSums, Sums])
def test_all_four_kinds_of_method_work_with_asyncio(sides, near, far, implementation):
    near, far = sides[near], sides[far]
    numbers = [near.Number(value=value) for value in (1, 2, 3)]

    async def stream():
        for number in numbers:
            yield number

    async def main():
        async with connected_async(near.client, far.serve, implementation(far.Total)) as sums:
            call = sums.Double(numbers[2], **WAIT)
            assert await asyncio.wait_for(call, 30) == near.Total(value=6)
            assert await call.code() is grpc.StatusCode.OK
            assert [each.value async for each in sums.Count(numbers[1], **WAIT)] == [0, 1]
            assert (await sums.Add(numbers, **WAIT)).value == 6
            assert [each.value async for each in sums.Running(stream(), **WAIT)] == [1, 3, 6]
            call = sums.Running(**WAIT)
            await call.write(numbers[1])
            assert (await call.read()).value == 2
            await call.done_writing()
            assert await call.read() is grpc.aio.EOF

    asyncio.run(main())


WRONG = "expected sums.Number as the request of /sums.Sums/.*, found "


def test_an_address_is_no_channel(sides):
    with pytest.raises(PywireError, match="expected a grpcio channel, found 'localhost'"):
        sides["pywire"].client("localhost")


def test_a_request_of_the_wrong_class_is_refused(sides):
    ours, theirs = sides["pywire"], sides["google"]
    stream = [ours.Number(), ours.Total()]
    with connected(ours.client, theirs.serve, Sums(theirs.Total)) as sums:
        for call in (
            lambda: sums.Double(ours.Total(), **WAIT),
            lambda: sums.Count(ours.Total(), **WAIT),
            lambda: sums.Add(stream, **WAIT),
            lambda: sums.Add.future(stream, **WAIT).result(),
            lambda: list(sums.Running(stream, **WAIT)),
        ):
            with pytest.raises(EncodeError, match=WRONG + "sums.Total"):
                call()
        with pytest.raises(EncodeError, match=WRONG + "an object of type Number"):
            sums.Double(theirs.Number(), **WAIT)
        with pytest.raises(EncodeError, match="value: expected int32"):
            sums.Double(ours.Number(value="1"), **WAIT)
        with pytest.raises(EncodeError, match="an iterable of requests"):
            sums.Add(ours.Number(), **WAIT)


def test_a_request_of_the_wrong_class_is_refused_with_asyncio(sides):
    ours, theirs = sides["pywire"], sides["google"]
    stream = [ours.Number(), ours.Total()]

    async def main():
        async with connected_async(ours.client, theirs.serve, AsyncSums(theirs.Total)) as sums:
            with pytest.raises(EncodeError, match=WRONG):
                await sums.Double(ours.Total(), **WAIT)
            with pytest.raises(EncodeError, match=WRONG):
                await sums.Add(stream, **WAIT)
            with pytest.raises(EncodeError, match=WRONG):
                _ = [each async for each in sums.Running(stream, **WAIT)]
            with pytest.raises(EncodeError, match=WRONG):
                await sums.Add(**WAIT).write(ours.Total())

    asyncio.run(main())


def test_a_response_of_the_wrong_class_fails_the_call_with_the_reason(sides):
    ours, theirs = sides["pywire"], sides["google"]
    reason = "expected sums.Total as the response of /sums.Sums/.*, found sums.Number"
    number = theirs.Number(value=1)
    with connected(theirs.client, ours.serve, Sums(ours.Number)) as sums:
        with pytest.raises(grpc.RpcError, match=reason):
            sums.Double(number, **WAIT)
        with pytest.raises(grpc.RpcError, match=reason):
            list(sums.Count(number, **WAIT))

    async def main():
        async with connected_async(theirs.client, ours.serve, AsyncSums(ours.Number)) as sums:
            with pytest.raises(grpc.RpcError, match=reason):
                await sums.Double(number, **WAIT)
            with pytest.raises(grpc.RpcError, match=reason):
                await sums.Count(number, **WAIT).read()
            with pytest.raises(grpc.RpcError, match=reason):
                await sums.Running([number], **WAIT).read()

    asyncio.run(main())


def test_a_response_that_is_no_message_is_a_decode_error(sides):
    ours = sides["pywire"]

    def serve(_, server):
        methods = {"Double": grpc.unary_unary_rpc_method_handler(lambda *_: b"\x08")}
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler("sums.Sums", methods)]
        )

    with connected(ours.client, serve, None) as sums, pytest.raises(DecodeError):
        sums.Double(ours.Number(), **WAIT)

    async def main():
        async with connected_async(ours.client, serve, None) as sums:
            await sums.Double(ours.Number(), **WAIT)

    with pytest.raises(DecodeError):
        asyncio.run(main())


def test_a_stream_that_the_caller_drops_is_cancelled(sides):
    ours, ended = sides["pywire"], threading.Event()

    def count(request, context):
        context.add_callback(ended.set)
        yield ours.Total()
        ended.wait(30)

    with connected(ours.client, ours.serve, SimpleNamespace(Count=count)) as sums:
        assert next(sums.Count(ours.Number())) == ours.Total()
        assert ended.wait(10)


def test_a_method_that_is_left_out_is_unimplemented(sides):
    ours, theirs = sides["pywire"], sides["google"]
    only_add = SimpleNamespace(Add=Sums(ours.Total).Add)
    with connected(theirs.client, ours.serve, only_add) as sums:
        assert sums.Add(iter([]), **WAIT).value == 0
        with pytest.raises(grpc.RpcError, match="UNIMPLEMENTED"):
            sums.Double(theirs.Number(), **WAIT)
    with pytest.raises(SchemaError, match="Double, Count, Add, Running"):
        ours.serve(object(), None)


def test_a_service_can_be_declared_by_hand():
    ping = Method("Ping", Empty, Empty, server_streaming=True)
    first, second = Service("a.First", [ping]), Service("Second", [ping])
    assert [each.methods["Ping"].path for each in (first, second)] == [
        "/a.First/Ping",
        "/Second/Ping",
    ]
    assert pickle.loads(pickle.dumps(first)).methods["Ping"].path == "/a.First/Ping"
    with pytest.raises(KeyError, match="did you mean 'Ping'"):
        first.methods["ping"]


@pytest.mark.parametrize(
    ("declare", "reason"),
    [
        (lambda: Method("Ping", Empty(), Empty), "expected a message class"),
        (lambda: Method("a/b", Empty, Empty), "expected a name"),
        (lambda: Service("a..b", []), "expected a name"),
        (lambda: Service("S", ["Ping"]), "expected a Method"),
        (lambda: Service("S", [Method("Ping", Empty, Empty)] * 2), "both named Ping"),
        (lambda: rpc.client("S", None), "expected a Service"),
    ],
)
def test_a_faulty_service_is_refused(declare, reason):
    with pytest.raises(SchemaError, match=reason):
        declare()
