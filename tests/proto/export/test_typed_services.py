"""The clients and the servicer that are printed for a service."""

import asyncio
import subprocess
import sys
from functools import partial

import grpc
import pytest

from pywire import rpc, write_schema
from tests.proto.export.judges import CHECKERS, assert_finds_the_marked_lines, write_files
from tests.rpc.loopback import running, running_async
from tests.samples import ROOT

GREETER = """syntax = "proto3"; package hello;
message Name { string text = 1; }
message Greeting { string text = 1; }
service Greeter {
  rpc One(Name) returns (Greeting);
  rpc Down(Name) returns (stream Greeting);
  rpc Up(stream Name) returns (Greeting);
  rpc Both(stream Name) returns (stream Greeting);
}"""

SERVICERS = """
from collections.abc import AsyncIterator, Iterator
import grpc
from gen.greeter import *

class Blocking(GreeterServicer):
    def One(self, request: Name, context: grpc.ServicerContext) -> Greeting:
        return Greeting(text=request.text)
    def Down(self, request: Name, context: grpc.ServicerContext) -> Iterator[Greeting]:
        yield from (Greeting(text=letter) for letter in request.text)
    def Up(self, names: Iterator[Name], context: grpc.ServicerContext) -> Greeting:
        return Greeting(text="".join(name.text for name in names))
    def Both(self, names: Iterator[Name], context: grpc.ServicerContext) -> Iterator[Greeting]:
        yield from (Greeting(text=name.text) for name in names)

class Async(GreeterServicer):
    async def One(self, request: Name, context: object) -> Greeting:
        return Greeting(text=request.text)
    async def Down(self, name: Name, context: "grpc.aio.ServicerContext[Name, Greeting]") -> None:
        for letter in name.text:
            await context.write(Greeting(text=letter))
    async def Up(self, names: AsyncIterator[Name], context: object) -> Greeting:
        return Greeting(text="".join([name.text async for name in names]))
    async def Both(self, names: AsyncIterator[Name], context: object) -> AsyncIterator[Greeting]:
        async for name in names:
            yield Greeting(text=name.text)
"""

USES = """
import pywire

class WrongRequest(GreeterServicer):
    def One(self, request: Greeting, context: object) -> Greeting: return request  # error
    def Up(self, request: Name, context: object) -> Greeting: return Greeting()  # error
class WrongResponse(GreeterServicer):
    def One(self, request: Name, context: object) -> Name: return request  # error
    def Down(self, request: Name, context: object) -> Greeting: return Greeting()  # error
    async def Up(self, names: AsyncIterator[Name], _: object) -> Name: return Name()  # error
class Misspelt(GreeterServicer):
    def one(self, request: Name, context: object) -> Greeting: return Greeting()
servicers: list[GreeterServicer] = [Blocking(), Async()]
Misspelt()  # error

class ByHand:
    def __init__(self, channel: grpc.Channel) -> None:
        calls = pywire.rpc.client(Greeter, channel)
        self.One: pywire.rpc.UnaryUnary[Name, Greeting] = calls.One

def blocking(channel: grpc.Channel) -> list[Greeting]:
    client = GreeterClient(channel)
    GreeterAsyncClient(channel)  # error
    ByHand(channel).One(Greeting())  # error
    client.one(Name())  # error
    client.One(Greeting())  # error
    client.One(Name(), timeuot=1)  # error
    client.Down([Name()])  # error
    client.Up(Name())  # error
    client.Both([Greeting()])  # error
    a: Name = client.One(Name())  # error
    b: Name = next(client.Down(Name()))  # error
    c: Name = client.Up.future([Name()]).result()  # error
    d: list[Name] = list(client.Both([Name()]))  # error
    client.Down(Name()).cancel()
    return [
        client.One(Name(), timeout=1, metadata=[("a", "b")]),
        client.One.with_call(Name())[0],
        client.One.future(Name()).result(),
        client.Up(iter([Name()])),
        *client.Both([Name()]),
        ByHand(channel).One(Name()),
    ]

async def awaiting(channel: grpc.aio.Channel) -> list[Greeting]:
    client = GreeterAsyncClient(channel)
    GreeterClient(channel)  # error
    await client.Onr(Name())  # error
    await client.One(Greeting())  # error
    await client.Down(Name())  # error
    await client.Up().write(Greeting())  # error
    a: Name = await client.One(Name())  # error
    b: Greeting = client.One(Name())  # error
    c: list[Name] = [each async for each in client.Both([Name()])]  # error
    d: Name = await client.Both().read()  # error
    await client.Both().write(Name())
    return [
        await client.One(Name(), metadata=grpc.aio.Metadata()),
        await asyncio.wait_for(client.Up([Name()]), 1),
        *[each async for each in client.Down(Name())],
    ]
"""


@pytest.fixture(autouse=True)
def files(cli):
    write_files(".", {"greeter.proto": GREETER, "servicers.py": SERVICERS})
    write_schema("greeter.proto", "gen/", to="python")


@pytest.mark.parametrize("checker", CHECKERS)
def test_a_type_checker_refuses_a_wrong_method_request_or_response(checker):
    assert_finds_the_marked_lines(checker, ".", f"import asyncio{SERVICERS}{USES}")


def test_a_blocking_client_makes_all_four_kinds_of_call(imported):
    hello = imported("servicers")
    names = [hello.Name(text="ab"), hello.Name(text="c")]
    with running(partial(rpc.serve, hello.Greeter, hello.Blocking())) as (channel, _):
        client = hello.GreeterClient(channel)
        replies = [client.One(names[0]), *client.Down(names[0])]
        replies += [client.Up(names), *client.Both(names)]
    assert [reply.text for reply in replies] == ["ab", "a", "b", "abc", "ab", "c"]


def test_a_method_that_a_servicer_leaves_out_is_unimplemented(imported):
    hello = imported("servicers")

    class Partial(hello.GreeterServicer):
        One = hello.Blocking.One

    with (
        running(partial(rpc.serve, hello.Greeter, Partial())) as (channel, _),
        pytest.raises(grpc.RpcError) as raised,
    ):
        hello.GreeterClient(channel).Up([])
    assert raised.value.code() == grpc.StatusCode.UNIMPLEMENTED


def test_an_asyncio_client_makes_all_four_kinds_of_call(imported):
    hello = imported("servicers")
    names = [hello.Name(text="ab"), hello.Name(text="c")]

    async def run():
        async with running_async(partial(rpc.serve, hello.Greeter, hello.Async())) as (channel, _):
            client = hello.GreeterAsyncClient(channel)
            replies = [await client.One(names[0]), await client.Up(names)]
            replies += [reply async for reply in client.Down(names[0])]
            replies += [reply async for reply in client.Both(names)]
        return [reply.text for reply in replies]

    assert asyncio.run(run()) == ["ab", "abc", "a", "b", "ab", "c"]


def test_a_module_with_a_service_can_be_imported_without_grpcio():
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r}); sys.modules['grpc'] = None\n"
    program += "from gen.greeter import Greeter; print(Greeter)"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "<Service hello.Greeter>\n", result.stderr
