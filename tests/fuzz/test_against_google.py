"""Whatever is found in Google's Python package must be a fault of that package."""

import pytest
from google.protobuf import json_format, message_factory, text_format

from pywire import fuzz
from tests.oracle import descriptor_set, pool_of, upb
from tests.samples import EVERY_KIND

# Each of these breaks a rule that docs/fuzzing-results.md names.
CONFIRMED = {
    "json": {
        "an enum value is neither a name nor an int32",
        "bytes are not base64",
        "a float is out of range",
        "a message is not an object",
        "a number field is given a bool",
        "a Duration is finer than nanoseconds",
        "a Timestamp is not RFC 3339",
    },
    "text": {
        r"a string has the escape \a, \b, \f, \v or \?",
        r"a string has \u or \U escapes",
        "a space follows a minus sign",
        "a bool is written as t, f, a number, True or False",
        "an enum is given by number and an integer is hexadecimal or octal",
        "an enum value is neither a name nor an int32",
        "a number has a plus sign",
        "an unsigned integer has a minus sign",
        "a number is not in the format's syntax",
        "a string has an escape that does not exist",
    },
}
ORDER = """
syntax = "proto3";
import "google/protobuf/timestamp.proto";
enum State { NEW = 0; PAID = 1; GONE = -1; }
message Item { string sku = 1; uint32 count = 2; }
message Order {
  int32 id = 1;  sint64 total = 2;  string note = 3;  bytes blob = 4;  repeated Item items = 5;
  map<string, int32> tags = 6;  float time_cost = 7;  Order parent = 8;  repeated fixed32 codes = 9;
  State state = 10;  optional uint64 due = 11;  oneof pay { string card = 12; bool cash = 13; }
  google.protobuf.Timestamp at = 14;  repeated string names = 15;  double rate = 16;
}
"""


def check_their_parser(theirs, format, cls=None, **options):
    def round_trip(text):
        if format == "json":
            return json_format.MessageToJson(json_format.Parse(text, theirs()))
        return text_format.MessageToString(text_format.Parse(text, theirs()))

    return fuzz.check(cls or theirs, round_trip, format=format, **options)


@pytest.mark.parametrize("examples", [500, pytest.param(25_000, marks=pytest.mark.heavy)])
@pytest.mark.parametrize("cls", EVERY_KIND)
def test_nothing_is_found_in_upb(cls, examples):
    theirs = upb(cls)
    found = fuzz.check(
        cls, lambda data: theirs.FromString(data).SerializeToString(), examples=examples
    )
    assert found == []


@pytest.mark.filterwarnings("ignore:Bool value", "ignore:.*invalid escape sequence")
@pytest.mark.parametrize("examples", [300, pytest.param(10_000, marks=pytest.mark.heavy)])
@pytest.mark.parametrize("format", CONFIRMED)
@pytest.mark.parametrize("cls", EVERY_KIND)
def test_only_confirmed_faults_are_found_in_their_parsers(cls, format, examples):
    found = check_their_parser(upb(cls), format, cls, examples=examples)
    assert [finding for finding in found if finding.reason not in CONFIRMED[format]] == []


@pytest.mark.filterwarnings("ignore:Bool value", "ignore:.*invalid escape sequence")
@pytest.mark.parametrize("seeds", [[1], pytest.param(range(2, 9), marks=pytest.mark.heavy)])
@pytest.mark.parametrize(
    ("format", "rare"),
    [
        ("json", "a Timestamp is not RFC 3339"),
        ("text", "an enum is given by number and an integer is hexadecimal or octal"),
    ],
)
def test_a_default_run_leaves_nothing_for_other_seeds_to_find(tmp_path, format, rare, seeds):
    (tmp_path / "order.proto").write_text(ORDER)
    pool = pool_of(descriptor_set(f"-I{tmp_path}", "order.proto"))
    theirs = message_factory.GetMessageClass(pool.FindMessageTypeByName("Order"))
    first = check_their_parser(theirs, format)
    assert rare in [finding.reason for finding in first]
    for seed in seeds:
        assert check_their_parser(theirs, format, seed=seed, known=first) == []
