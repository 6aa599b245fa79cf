"""Reflection against Google's client and server, and against grpcurl."""

import asyncio
import json
import subprocess
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import grpc
import pytest
from google.protobuf import descriptor_pool
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

import pywire
from pywire import INT32, STRING, Message, Method, SchemaError, Service, field, repeated, rpc
from pywire.schemas.google import Empty, FileDescriptorProto, Timestamp
from pywire.schemas.grpc import reflection_v1, reflection_v1alpha
from pywire.wellknown import pack
from tests.oracle import pool_of
from tests.rpc.loopback import DIRECT, WAIT, running, running_async

FILES = {
    "item.proto": """
        syntax = "proto2"; package shop;
        import "google/protobuf/descriptor.proto";
        extend google.protobuf.MethodOptions { optional string role = 50000; }
        message Item { optional string name = 1; extensions 100 to 199; }""",
    "shop.proto": """
        syntax = "proto3"; package shop;
        import "item.proto";
        import "google/protobuf/any.proto";
        import "google/protobuf/timestamp.proto";
        // A private remark.
        message Order {
          Item item = 1; google.protobuf.Timestamp at = 2; google.protobuf.Any note = 3;
          map<string, int32> counts = 4; optional int32 rank = 5;
        }
        service Orders { rpc Place(Order) returns (Order) { option (role) = "clerk"; } }
        service Returns { rpc Place(Order) returns (Order); }
        service Hidden { rpc Place(Order) returns (Order); }""",
    "extras.proto": """
        syntax = "proto2"; package extras;
        import "item.proto";
        extend shop.Item { optional int32 weight = 100; }
        message Note { optional string text = 1; }""",
}
OWN = ["grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection"]
LISTED = [*OWN, "shop.Orders", "shop.Returns", "words.Counter", "words.Splitter"]


@dataclass(kw_only=True)
class Text(Message, name="words.Text"):
    text: str = field(1, STRING)


@dataclass(kw_only=True)
class Lengths(Message, name="words.Lengths"):
    values: list[int] = repeated(1, INT32)


SPLITTER = Service("words.Splitter", [Method("Split", Text, Text, server_streaming=True)])
COUNTER = Service("words.Counter", [Method("Count", Text, Lengths, client_streaming=True)])


class Words:
    def Split(self, request, context):
        return (Text(text=word) for word in request.text.split())

    def Count(self, requests, context):
        return Lengths(values=[len(request.text) for request in requests])


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    for name, source in FILES.items():
        (folder / name).write_text(source, encoding="utf-8")
    return pywire.load_proto(list(FILES), include=folder)


@pytest.fixture(scope="module")
def fill(shop):
    """Puts loaded and hand-written services on a server, and one service with no reflection."""

    def place(request, context):
        request.note = pack(shop["extras.Note"](text="thanks"))
        return request

    def fill(server):
        orders = SimpleNamespace(Place=place)
        rpc.serve(SPLITTER, Words(), server, reflection=True)
        rpc.serve(shop.services["shop.Orders"], orders, server, reflection=True)
        rpc.serve(shop.services["shop.Hidden"], orders, server)
        rpc.serve(shop.services["shop.Returns"], orders, server, reflection=True)
        rpc.serve(COUNTER, Words(), server, reflection=True)

    return fill


@pytest.fixture(params=["plain", "aio"])
def on_a_server(request, fill):
    """Runs `check(channel, address)`, with a plain channel, against either kind of server."""

    def plain(check):
        with running(fill) as (channel, address):
            check(channel, address)

    async def aio(check):
        async with running_async(fill) as (_, address):
            with grpc.insecure_channel(address, DIRECT) as channel:
                await asyncio.to_thread(check, channel, address)

    return plain if request.param == "plain" else lambda check: asyncio.run(aio(check))


def ask(version, channel, *questions):
    requests = [version.ServerReflectionRequest(**question) for question in questions]
    stub = rpc.client(version.SERVER_REFLECTION, channel)
    return list(stub.ServerReflectionInfo(requests, **WAIT))


def files_in(response):
    encoded = response.file_descriptor_response.file_descriptor_proto
    return [pywire.decode(FileDescriptorProto, data) for data in encoded]


@pytest.mark.parametrize("version", [reflection_v1, reflection_v1alpha])
def test_the_bundled_schema_is_googles(version):
    def declared(file):
        file = pywire.from_text(FileDescriptorProto, pywire.to_text(file).replace("v1alpha", "v1"))
        return {each.name: each for each in file.message_type}, file.service[0].method[0].input_type

    (ours,) = pywire.to_descriptor_set(version.SERVER_REFLECTION).file
    (theirs,) = pywire.load_descriptor_set(reflection_pb2.DESCRIPTOR).descriptor_set().file
    assert declared(ours) == declared(theirs)


def test_googles_client_reads_every_service(on_a_server):
    def check(channel, _):
        database = ProtoReflectionDescriptorDatabase(channel)
        pool = descriptor_pool.DescriptorPool(database)
        assert list(database.get_services()) == LISTED
        assert [pool.FindServiceByName(name).full_name for name in LISTED] == LISTED
        assert pool.FindMethodByName("words.Counter.Count").client_streaming
        assert list(database.FindAllExtensionNumbers("shop.Item")) == [100]
        assert pool.FindExtensionByName("extras.weight").file.name == "extras.proto"

    on_a_server(check)


@pytest.mark.parametrize("version", [reflection_v1, reflection_v1alpha])
def test_a_file_comes_first_with_the_imports_not_yet_sent_and_no_comments(fill, version):
    symbols = "shop.Orders.Place", "shop.Order.item", "extras.weight"
    with running(fill) as (channel, _):
        answers = ask(version, channel, *({"file_containing_symbol": name} for name in symbols))
    first, second, third = map(files_in, answers)
    assert (first[0].name, len(first), first[0].source_code_info) == ("shop.proto", 5, None)
    assert [file.name for file in second + third] == ["shop.proto", "extras.proto"]
    assert answers[0].original_request.file_containing_symbol == symbols[0]


def test_a_question_with_no_answer_gets_an_error_and_the_call_goes_on(fill):
    extension = reflection_v1.ExtensionRequest(containing_type="shop.Item", extension_number=101)
    with running(fill) as (channel, _):
        answers = ask(
            reflection_v1,
            channel,
            {"file_by_filename": "none.proto"},
            {"file_containing_symbol": "shop"},
            {"file_containing_extension": extension},
            {"all_extension_numbers_of_type": "shop.None"},
            {},
        )
    assert [each.error_response.error_code for each in answers] == [5, 5, 5, 5, 3]


def check_shop(registry):
    """The Registry has the shop's imports, options and extensions, and no unlisted service."""
    assert "shop.Hidden" not in registry.services
    place = registry.services["shop.Orders"].methods["Place"]
    order = pywire.from_json(place.request, '{"item": {"[extras.weight]": 3}}')
    assert pywire.get_extension(order.item, "extras.weight") == 3
    assert pywire.get_extension(pywire.options(place), "shop.role") == "clerk"
    assert registry["google.protobuf.Timestamp"] is Timestamp


def test_reflect_gives_a_registry_that_can_call_the_server(on_a_server):
    def check(channel, _):
        remote = rpc.reflect(channel)
        assert sorted(remote.services) == LISTED
        check_shop(remote)
        splitter = rpc.client(remote.services["words.Splitter"], channel)
        words = splitter.Split(remote["words.Text"](text="a b"), **WAIT)
        assert [each.text for each in words] == ["a", "b"]

    on_a_server(check)


def googles_reflection(shop, names, server):
    pool = pool_of(pywire.encode(shop.descriptor_set()))
    reflection.enable_server_reflection(names, server, pool)


def test_reflect_reads_a_server_of_googles_on_both_kinds_of_channel(shop):
    fill = partial(googles_reflection, shop, ["shop.Orders"])
    with running(fill) as (channel, _):
        check_shop(rpc.reflect(channel))

    async def main():
        async with running_async(fill) as (channel, _):
            check_shop(await rpc.reflect(channel))

    asyncio.run(main())


def test_reflect_calls_a_generated_service_with_no_schema_at_hand():
    def fill(server):
        health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
        reflection.enable_server_reflection([health.SERVICE_NAME, reflection.SERVICE_NAME], server)

    with running(fill) as (channel, _):
        service = rpc.reflect(channel).services[health.SERVICE_NAME]
        response = rpc.client(service, channel).Check(service.methods["Check"].request(), **WAIT)
    assert response.status.name == "SERVING"


def test_a_reflected_service_can_be_served_with_reflection(fill):
    with running(fill) as (channel, _):
        service = rpc.reflect(channel).services["words.Splitter"]
    with running(lambda s: rpc.serve(service, Words(), s, reflection=True)) as (channel, _):
        assert sorted(rpc.reflect(channel).services) == [*OWN, "words.Splitter"]


def test_reflection_is_off_by_default():
    fill = partial(rpc.serve, SPLITTER, Words())
    with running(fill) as (channel, _), pytest.raises(SchemaError, match="not offer reflection"):
        rpc.reflect(channel)

    async def main():
        async with running_async(fill) as (channel, _):
            await rpc.reflect(channel)

    with pytest.raises(SchemaError, match="not offer reflection"):
        asyncio.run(main())


def test_a_service_that_is_listed_and_not_described_is_an_error(shop):
    with (
        running(partial(googles_reflection, shop, ["shop.Gone"])) as (channel, _),
        pytest.raises(SchemaError, match=r"lists 'shop\.Gone', but does not describe it"),
    ):
        rpc.reflect(channel)


def one_file_at_a_time(files):
    """Fills a server that wants a key, lists shop.Orders, and sends no imports unasked."""
    v1 = reflection_v1

    def answer(requests, context):
        if ("key", "k") not in context.invocation_metadata():
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "no key")
        for request in requests:
            response = v1.ServerReflectionResponse()
            name = "shop.proto" if request.file_containing_symbol else request.file_by_filename
            if request.list_services is not None:
                names = [v1.ServiceResponse(name="shop.Orders")]
                response.list_services_response = v1.ListServiceResponse(service=names)
            elif name in files:
                found = v1.FileDescriptorResponse(file_descriptor_proto=[files[name]])
                response.file_descriptor_response = found
            else:
                response.error_response = v1.ErrorResponse(error_code=5)
            yield response

    return partial(rpc.serve, v1.SERVER_REFLECTION, SimpleNamespace(ServerReflectionInfo=answer))


def test_reflect_asks_for_imports_and_reports_those_that_are_missing_or_faulty(shop):
    files = {f.name: pywire.encode(f) for f in shop.descriptor_set().file if f.name in FILES}
    with running(one_file_at_a_time(files)) as (channel, _):
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            rpc.reflect(channel)
        reflect = partial(rpc.reflect, channel, metadata=[("key", "k")])
        assert "shop.Item" in reflect()
        files["item.proto"] = b"\x0a"
        with pytest.raises(SchemaError, match="a faulty file descriptor"):
            reflect()
        del files["item.proto"]
        with pytest.raises(SchemaError, match=r"imports 'item\.proto'"):
            reflect()


def test_two_types_of_one_name_are_refused_and_leave_the_server_as_it_was():
    @dataclass(kw_only=True)
    class Other(Message, name="words.Text"):
        number: int = field(1, INT32)

    def fill(server):
        rpc.serve(SPLITTER, Words(), server, reflection=True)
        clash = Service("words.Other", [Method("Split", Other, Empty)])
        with pytest.raises(SchemaError, match=r"describe words\.Other: .* named words\.Text"):
            rpc.serve(clash, Words(), server, reflection=True)

    with running(fill) as (channel, _):
        assert sorted(rpc.reflect(channel).services) == [*OWN, "words.Splitter"]


@pytest.mark.heavy
def test_grpcurl_lists_describes_and_calls(on_a_server):
    def check(_, address):
        def grpcurl(*words, data=None):
            flags = ["-plaintext", "-max-time", "30", *(["-d", data] if data else [])]
            done = subprocess.run(
                ["grpcurl", *flags, address, *words], capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            return done.stdout

        assert grpcurl("list").split() == LISTED
        assert grpcurl("list", "words.Counter").split() == ["words.Counter.Count"]
        everything = grpcurl("describe")
        assert "rpc Split ( .words.Text ) returns ( stream .words.Text );" in everything
        assert '"clerk"' in everything
        assert "map<string, int32> counts = 4;" in grpcurl("describe", "shop.Order")

        order = {"item": {"name": "pen"}, "at": "2020-01-02T03:04:05Z", "counts": {"a": 1}}
        note = {"@type": "type.googleapis.com/extras.Note", "text": "thanks"}
        placed = grpcurl("shop.Orders/Place", data=json.dumps(order))
        assert json.loads(placed) == {**order, "note": note}
        counted = grpcurl("words.Counter/Count", data='{"text": "a"} {"text": "abc"}')
        assert json.loads(counted) == {"values": [1, 3]}

    on_a_server(check)
