"""pywire's client against Google's generated server on loopback, and the other way round."""

import asyncio
import pickle
import queue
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
from tests.rpc.loopback import WAIT, running, running_async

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
    with running(partial(serve, implementation)) as (channel, _):
        yield client(channel)


@asynccontextmanager
async def connected_async(client, serve, implementation):
    async with running_async(partial(serve, implementation)) as (channel, _):
        yield client(channel)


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


# These tests also run on Google's generated code, which is the source of what they expect.
either = pytest.mark.parametrize("side", ["pywire", "google"])


def refuse(request, context):
    context.set_code(grpc.StatusCode.NOT_FOUND)
    context.set_details("no such number")


async def refuse_async(request, context):
    refuse(request, context)


def sums_with(side, **handlers):
    implementation = Sums(side.Total)
    vars(implementation).update(handlers)
    return implementation


@either
@pytest.mark.parametrize("handler", [refuse, refuse_async])
def test_a_handler_on_an_aio_server_may_set_a_status_and_return_none(sides, side, handler):
    side = sides[side]
    implementation = sums_with(side, Double=handler, Add=handler)

    async def main():
        async with connected_async(side.client, side.serve, implementation) as sums:
            for call in sums.Double(side.Number(), **WAIT), sums.Add([], **WAIT):
                with pytest.raises(grpc.RpcError) as caught:
                    await call
                assert caught.value.code() is grpc.StatusCode.NOT_FOUND
                assert caught.value.details() == "no such number"

    asyncio.run(main())


@either
def test_a_handler_on_a_plain_server_may_set_a_status_and_return_none(sides, side):
    side = sides[side]
    with connected(side.client, side.serve, sums_with(side, Double=refuse)) as sums:
        error = sums.Double.future(side.Number(), **WAIT).exception()
    assert (error.code(), error.details()) == (grpc.StatusCode.NOT_FOUND, "no such number")


def sending_later(*responses):
    def count(request, context, send):
        threading.Thread(target=lambda: [send(each) for each in responses]).start()

    count.experimental_non_blocking = True
    return count


@either
def test_a_non_blocking_handler_sends_through_its_callback(sides, side):
    side = sides[side]
    count = sending_later(side.Total(value=1), side.Total(), None)
    with connected(side.client, side.serve, sums_with(side, Count=count)) as sums:
        assert [each.value for each in sums.Count(side.Number(), **WAIT)] == [1, 0]


def test_a_wrong_response_of_a_non_blocking_handler_ends_the_call_with_the_reason(sides):
    ours = sides["pywire"]
    implementation = sums_with(ours, Count=sending_later(ours.Number()))
    with (
        connected(ours.client, ours.serve, implementation) as sums,
        pytest.raises(grpc.RpcError, match=r"expected sums\.Total as the response"),
    ):
        list(sums.Count(ours.Number(), **WAIT))


@either
def test_a_handler_runs_in_the_thread_pool_that_it_names(sides, side):
    side = sides[side]

    def double(request, context):
        return side.Total(value=int(threading.current_thread().name.startswith("own")))

    with ThreadPoolExecutor(1, "own") as pool:
        double.experimental_thread_pool = pool
        with connected(side.client, side.serve, sums_with(side, Double=double)) as sums:
            assert sums.Double(side.Number(), **WAIT).value == 1


@either
def test_a_future_is_a_grpc_future_and_the_argument_of_its_callbacks(sides, side):
    side, done = sides[side], queue.Queue()
    with connected(side.client, side.serve, Sums(side.Total)) as sums:
        future = sums.Double.future(side.Number(value=2), **WAIT)
        assert isinstance(future, grpc.Future) and isinstance(future, grpc.Call)
        for _ in range(2):  # The second callback is added to a future that is done.
            future.add_done_callback(done.put)
            assert done.get(**WAIT) is future
        assert (future.result().value, future.exception()) == (4, None)
        assert isinstance(sums.Count(side.Number(), **WAIT), grpc.Call)


@either
def test_an_aio_call_is_grpcios_kind_of_call_and_the_argument_of_its_callbacks(sides, side):
    side = sides[side]

    async def main():
        async with connected_async(side.client, side.serve, AsyncSums(side.Total)) as sums:
            call, done = sums.Double(side.Number(), **WAIT), asyncio.Queue()
            assert isinstance(call, grpc.aio.UnaryUnaryCall) and not isinstance(call, grpc.Future)
            call.add_done_callback(done.put_nowait)
            assert await asyncio.wait_for(done.get(), 30) is call

    asyncio.run(main())


def test_the_exception_of_a_future_is_the_fault_that_its_result_raises(sides):
    ours = sides["pywire"]
    with connected(ours.client, ours.serve, Sums(ours.Total)) as sums:
        assert isinstance(sums.Add.future([ours.Total()], **WAIT).exception(), EncodeError)


def test_an_address_is_no_server(sides):
    with pytest.raises(PywireError, match="expected a grpcio server, found 'localhost'"):
        sides["pywire"].serve(Sums(None), "localhost")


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
