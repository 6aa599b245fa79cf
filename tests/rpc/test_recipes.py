"""Google's clients understand the servers in the manual's recipes."""

import re
from functools import partial
from pathlib import Path

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_status import rpc_status

from pywire import rpc
from tests.rpc.loopback import WAIT, running
from tests.samples import ROOT
from tests.test_docs import blocks


@pytest.fixture
def page(tmp_path, monkeypatch):
    """The names that the page defines, with none of its servers started."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": __name__}
    text = (ROOT / "docs/rpc.md").read_text(encoding="utf-8")
    for section in text.split("\n## "):
        if section.startswith(("# gRPC", "Health checks", "Rich error details")):
            for language, code in blocks(section):
                if language == "proto":
                    Path(re.match(r"// (\S+)", code)[1]).write_text(code, encoding="utf-8")
                elif language == "python":
                    exec(code.partition("\nserver = ")[0], names)
    return names


def test_googles_health_client_reads_the_recipe(page):
    with running(partial(rpc.serve, page["health"], page["Health"]())) as (channel, _):
        check = partial(health_pb2_grpc.HealthStub(channel).Check, **WAIT)
        response = check(health_pb2.HealthCheckRequest(service="hello.Greeter"))
        assert response.status == health_pb2.HealthCheckResponse.SERVING
        with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
            check(health_pb2.HealthCheckRequest(service="other"))


def test_googles_health_servicer_shares_a_server_with_pywire(page):
    def fill(server):
        rpc.serve(page["service"], page["Greeter"](), server, reflection=True)
        health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)

    with running(fill) as (channel, _):
        watch = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest(), **WAIT)
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING
        greeting = rpc.client(page["service"], channel).Greet(page["Name"](text="A"), **WAIT)
        assert greeting.text == "Hello, A"


def test_grpcio_status_reads_the_error_details_of_the_recipe(page):
    with running(partial(rpc.serve, page["service"], page["StrictGreeter"]())) as (channel, _):
        call = rpc.client(page["service"], channel).Greet.future(page["Name"](), **WAIT)
        status, info = rpc_status.from_call(call), error_details_pb2.ErrorInfo()
    assert status.details[0].Unpack(info)
    assert (status.code, info.reason) == (3, "EMPTY_NAME")
