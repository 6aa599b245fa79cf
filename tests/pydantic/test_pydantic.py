"""Messages in pydantic models and in a FastAPI app."""

import json
import subprocess
import sys
from dataclasses import dataclass
from typing import Any

import pydantic
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from google.protobuf import json_format
from hypothesis import given, settings
from jsonschema import Draft202012Validator
from pydantic import BaseModel, TypeAdapter, ValidationError

from pywire import INT64, EncodeError, Message, encode, field, load_proto, optional, to_json
from pywire.fuzz import messages
from pywire.schemas import google
from pywire.schemas.tensorflow import SavedModel
from tests.oracle import upb
from tests.samples import EVERY_KIND, Known, M, Open, Sub

SHOP = """
syntax = "proto3";
package shop;
import "google/protobuf/any.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
enum State { NEW = 0; PAID = 1; }
message Line { int32 unit_count = 1; }
message Order {
  string customer_name = 1;
  bytes blob = 2;
  State state = 3;
  int64 id = 4;
  repeated Line lines = 5;
  Order parent = 6;
  google.protobuf.Timestamp placed = 7;
  google.protobuf.Struct meta = 8;
  google.protobuf.Any extra = 9;
}
"""


@dataclass(kw_only=True)
class Link(Message):
    link_id: int = field(1, INT64)
    next: "Link | None" = optional(2, lambda: Link)


@dataclass(kw_only=True)
class Account(Message):
    id: int | None = optional(1, INT64, required=True)


@pytest.fixture
def shop(tmp_path):
    """A client of an app, and the orders that the app's handler was given."""
    (tmp_path / "shop.proto").write_text(SHOP)
    Order = load_proto(tmp_path / "shop.proto")["shop.Order"]
    app, received = FastAPI(), []

    @app.post("/orders")
    def create(order: Order) -> Order:
        received.append(order)
        return order

    @app.get("/orders", response_model=list[Order])
    def listed():
        return received

    @app.get("/page")
    def page() -> dict[str, Any]:
        return {"orders": received}

    return TestClient(app), received


def test_a_request_and_a_reply_are_protojson(shop):
    client, received = shop
    body = {
        "customerName": "Ada",
        "blob": "AA==",
        "state": "PAID",
        "id": "9007199254740993",
        "parent": {"lines": [{"unitCount": 2}]},
        "placed": "2030-01-01T00:00:00Z",
        "meta": {"a": [1, None]},
        "extra": {"@type": "type.googleapis.com/shop.Line", "unitCount": 3},
    }
    assert client.post("/orders", json=body).json() == body
    (order,) = received
    assert (order.customer_name, order.blob, order.state, order.id) == ("Ada", b"\0", 1, 2**53 + 1)
    assert client.get("/orders").json() == [body]
    assert client.get("/page").json() == {"orders": [body]}


@pytest.mark.parametrize(
    ("body", "location", "reason"),
    [
        ('{"lines": [{}, {"unitCount": "x"}]}', ["lines", 1, "unitCount"], "expected an integer"),
        ('{"parent": {"customer_name": 1}}', ["parent", "customer_name"], "expected a string"),
        ('{"state": "PAYD"}', ["state"], "did you mean 'PAID'"),
        ('{"id": 1, "customerNam": "{reason}"}', ["customerNam"], "has no field"),
        ('{"placed": "soon"}', ["placed"], "expected a time"),
        ('{"extra": {"@type": "/shop.Line", "x": 1}}', ["extra", "x"], "has no field"),
        ('{"meta": {"a": [NaN]}}', ["meta", "a", 0], "finite number"),
        ('{"customerName": "\\ud800"}', ["customerName"], "surrogate"),
        ('{"meta": {"\\ud800": 1}}', ["meta"], "surrogate"),
        ("[]", [], "expected an object"),
        pytest.param('{"parent":' * 150 + "{}" + "}" * 150, ["parent"] * 101, "nest", id="deep"),
        pytest.param('{"parent":' * 500 + "{}" + "}" * 500, ["parent"] * 203, "nest", id="deeper"),
    ],
)
def test_a_bad_body_gets_422_with_the_place_of_the_fault(shop, body, location, reason):
    client, received = shop
    reply = client.post("/orders", content=body, headers={"content-type": "application/json"})
    (error,) = reply.json()["detail"]
    assert (reply.status_code, error["loc"], received) == (422, ["body", *location], [])
    assert reason in error["msg"]


def test_openapi_describes_the_request_and_the_reply(shop):
    document = shop[0].get("/openapi.json").json()
    operation, schemas = document["paths"]["/orders"]["post"], document["components"]["schemas"]
    for body in (operation["requestBody"], operation["responses"]["200"]):
        order = body["content"]["application/json"]["schema"]
        properties = schemas[order["$ref"].removeprefix("#/components/schemas/")]["properties"]
        assert " ".join(properties) == "customerName blob state id lines parent placed meta extra"
        assert (properties["parent"], properties["id"]["type"]) == (order, "string")
        assert properties["lines"]["items"] == {"$ref": "#/components/schemas/Line"}
    assert schemas["State"]["anyOf"][0]["enum"] == ["NEW", "PAID"]
    assert schemas["Timestamp"]["format"] == "date-time"


@pytest.mark.parametrize("cls", [*EVERY_KIND, SavedModel])
def test_every_message_fits_its_schema_and_reads_back(cls):
    adapter = TypeAdapter(cls)
    schema = adapter.json_schema()
    assert schema == adapter.json_schema(mode="serialization")
    Draft202012Validator.check_schema(schema)
    checked = []

    @settings(max_examples=25, derandomize=True, deadline=None, database=None)
    @given(messages(cls))
    def check(message):
        try:
            expected = json.loads(to_json(message))
        except EncodeError:  # JSON cannot hold every message.
            return
        assert adapter.dump_python(message) == expected
        Draft202012Validator(schema).validate(expected)
        assert adapter.dump_python(adapter.validate_json(adapter.dump_json(message))) == expected
        checked.append(message)

    check()
    assert len(checked) > 3


def test_googles_json_of_the_well_known_types_fits_the_schema():
    data = {
        "any": {"@type": "type.googleapis.com/google.protobuf.Duration", "value": "1s"},
        "duration": "-1.500s",
        "mask": "a.bC,d",
        "struct": {"a": {"b": [None]}},
        "time": "1999-01-01T00:00:00.001Z",
        "values": [None, 1.5, "x", {}],
        "wrapped": "5",
        "flags": {"on": False},
    }
    adapter, pool = TypeAdapter(Known), upb(Known).DESCRIPTOR.file.pool
    theirs = json_format.ParseDict(data, upb(Known)(), descriptor_pool=pool)
    written = json_format.MessageToDict(theirs, descriptor_pool=pool)
    Draft202012Validator(adapter.json_schema()).validate(written)
    assert upb(Known).FromString(encode(adapter.validate_python(data))) == theirs


@pytest.mark.parametrize(
    ("cls", "data"),
    [
        (Open, {"oneInt32": 2**31}),
        (Open, {"oneUint64": "-1"}),
        (Open, {"oneFloat": "much"}),
        (Open, {"oneBytes": 1}),
        (Open, {"colour": "PINK"}),
        (Open, {"children": [{"oneBool": 1}]}),
        (Open, {"byInt": {"x": ""}}),
        (Open, {"byBool": {"yes": "RED"}}),
        (Open, {"pickInt": "1", "pickText": ""}),
        (Known, {"duration": "1m"}),
        (Known, {"struct": []}),
        (Known, {"wrapped": {"value": "1"}}),
        (Account, {}),
        (google.Timestamp, {"seconds": 1}),
    ],
)
def test_the_schema_and_the_validator_refuse_the_same_faults(cls, data):
    adapter = TypeAdapter(cls)
    assert not Draft202012Validator(adapter.json_schema()).is_valid(data)
    with pytest.raises(ValidationError):
        adapter.validate_python(data)


def test_a_model_holds_messages_in_lists_unions_and_defaults():
    class Page(BaseModel):
        links: list[Link]
        either: Sub | Link | str = ""
        first: Link | None = Link(link_id=1)

    link = Link(link_id=2, next=Link())
    page = Page(links=[link, {"link_id": 3}], either={"linkId": "4"})
    assert page.links[0] is link and page.either == Link(link_id=4)
    assert Page.model_validate_json(page.model_dump_json()) == page
    assert Page(links=[], either="x", first=None).model_dump() == {
        "links": [],
        "either": "x",
        "first": None,
    }
    assert Page.model_json_schema()["properties"]["first"]["default"] == {"linkId": "1"}
    with pytest.raises(ValidationError, match="expected Link, found") as caught:
        Page(links=[Sub()])
    assert caught.value.errors()[0]["loc"] == ("links", 0)


def test_two_types_of_one_name_get_two_definitions():
    @dataclass(kw_only=True)
    class Other(Message, name="Sub"):
        z: int = field(1, INT64)

    definitions = TypeAdapter(tuple[Sub, Other]).json_schema()["$defs"].values()
    assert sorted(list(each["properties"]) for each in definitions) == [["a", "b"], ["z"]]


def test_a_description_stays_on_the_field_that_has_it():
    class Pair(BaseModel):
        left: Sub = pydantic.Field(description="the left one")
        right: Sub

    schema = Pair.model_json_schema()
    assert schema["properties"]["left"]["description"] == "the left one"
    assert "description" not in schema["$defs"]["Sub"]


def test_python_values_that_json_lacks_are_refused():
    with pytest.raises(ValidationError, match="a value that JSON can hold, found b'AA=='"):
        TypeAdapter(M).validate_python({"by": b"AA=="})


def test_pydantic_is_not_imported_until_it_calls():
    program = (
        "import inspect, sys, pywire; from pywire.schemas.google import Empty;"
        "inspect.getmembers(Empty()); inspect.getmembers(Empty); pywire.to_json(Empty());"
        "assert not [name for name in sys.modules if 'pydantic' in name]"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
