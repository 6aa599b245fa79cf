"""A misspelt handler is refused by `serve`, and a helper method is not."""

from types import SimpleNamespace

import grpc
import pytest

from pywire import Method, SchemaError, Service, load_proto, rpc
from pywire.schemas.google import Empty
from tests.rpc.loopback import WAIT, running

NAMES = "Ping", "GetUser", "ListV1", "Stop"
SERVICE = Service("a.Users", [Method(name, Empty, Empty) for name in NAMES])


def handler(self, request, context):
    return Empty()


def unimplemented(self, request, context):
    context.abort(grpc.StatusCode.UNIMPLEMENTED, "")


Servicer = type("Servicer", (), dict.fromkeys(NAMES, unimplemented))
with_and_without_a_base = pytest.mark.parametrize("bases", [(), (Servicer,)])


def assert_serves(implementation, service=SERVICE):
    with running(lambda server: rpc.serve(service, implementation, server)) as (channel, _):
        assert rpc.client(service, channel).Stop(Empty(), **WAIT) == Empty()


@with_and_without_a_base
@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        *((wrong, "Ping") for wrong in ("ping", "PING", "Pnig", "Pingg")),
        *((wrong, "GetUser") for wrong in ("get_user", "getUser", "GetUsr", "GetUzer", "get_usre")),
        ("list_v1", "ListV1"),
    ],
)
def test_a_misspelt_handler_is_refused_with_the_right_name(bases, wrong, right):
    implementation = type("Users", bases, {"Stop": handler, wrong: handler})()
    with pytest.raises(SchemaError, match=f"no method named '{wrong}'; did you mean '{right}'"):
        assert_serves(implementation)


def test_a_misspelt_handler_is_refused_when_it_is_the_only_one():
    async def ping(req, ctx): ...

    with pytest.raises(SchemaError, match="did you mean 'Ping'"):
        assert_serves(SimpleNamespace(ping=ping))


@with_and_without_a_base
@pytest.mark.parametrize(
    "helpers",
    [
        {"_ping": handler},
        {"ping": handler, "Ping": handler},
        {"ping": lambda self: None},
        {"get_user": lambda self, database, key: None},
        {"ping": handler, "check": lambda self: [self.ping(each, None) for each in ()]},
        {"ping": property(lambda self: 1 / 0)},
        {"ping": 5},
        {"SetUser": handler, "ListV2": handler, "GetUserName": handler, "log": handler},
    ],
)
def test_a_helper_is_no_misspelling(bases, helpers):
    assert_serves(type("Users", bases, {"Stop": handler, **helpers})())


def test_a_handler_of_another_servicer_base_is_no_misspelling():
    other = type("OtherServicer", (), {"GetUsers": unimplemented})
    assert_serves(type("Both", (other, Servicer), {"Stop": handler, "GetUsers": handler})())


def test_a_handler_of_another_loaded_service_is_no_misspelling(tmp_path):
    empty = "(google.protobuf.Empty) returns (google.protobuf.Empty);"
    (tmp_path / "two.proto").write_text(
        'syntax = "proto3"; import "google/protobuf/empty.proto";'
        f"service A {{ rpc Stop{empty} rpc GetUser{empty} }} service B {{ rpc GetUsers{empty} }}"
    )
    service = load_proto(tmp_path / "two.proto").services["A"]
    assert_serves(type("Both", (), {"Stop": handler, "GetUsers": handler})(), service)


def test_an_async_handler_is_refused_on_a_blocking_server():
    async def ping(request, context):
        return Empty()

    with pytest.raises(SchemaError, match=r"needs a grpc\.aio server"):
        assert_serves(SimpleNamespace(Ping=ping))
