"""Whatever is found in Google's Python package must be a fault of that package."""

import pytest
from google.protobuf import json_format, text_format

from pywire import fuzz
from tests.oracle import upb
from tests.samples import EVERY_KIND

# Each of these breaks a rule that docs/fuzzing-results.md names.
CONFIRMED = {
    "json": {
        "an enum is neither a name nor an int32",
        "bytes are not base64",
        "a float is out of range",
        "a message is not an object",
        "a number is a bool",
        "a Duration is finer than nanoseconds",
        "a Timestamp is not RFC 3339",
    },
    "text": {
        r"a string has the escape \a, \b, \f, \v or \?",
        r"a string has \u or \U escapes",
        "a space follows a minus sign",
        "a bool is a letter or a number, or has a capital",
        "an enum is given by number and an integer is hexadecimal or octal",
        "an enum is neither a name nor an int32",
        "a number has a plus sign",
        "an unsigned integer has a minus sign",
        "a number is not in the format's syntax",
        "a string has an escape that does not exist",
    },
}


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
    theirs = upb(cls)

    def round_trip(text):
        if format == "json":
            return json_format.MessageToJson(json_format.Parse(text, theirs()))
        return text_format.MessageToString(text_format.Parse(text, theirs()))

    found = fuzz.check(cls, round_trip, format=format, examples=examples)
    assert [finding for finding in found if finding.reason not in CONFIRMED[format]] == []
