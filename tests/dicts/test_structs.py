"""Plain data for a Struct, a ListValue or a Value."""

import pytest
from google.protobuf import json_format

from pywire import EncodeError, decode, from_dict, to_dict
from pywire.schemas import google
from tests.oracle import upb
from tests.samples import Known

PLAIN = [
    {},
    {"a": 1, "b": [None, True, "x", {}, []], "c": {"d": {"string_value": "y"}}},
    {"fields": ["a"]},
    {"fields": None},
    {"fields": {"name": {"type": "string"}}},
    {"fields": {"a": {"struct_value": {"x": 1}}}},
    {"fields": {}, "more": 1},
    {"unknown_fields": "x"},
]


@pytest.mark.parametrize("plain", PLAIN)
def test_plain_data_gives_the_message_that_google_parses_from_it(plain):
    data = {"struct": plain, "values": [None, 0, "", False, [plain], {"key": plain}]}
    expected = decode(Known, json_format.ParseDict(data, upb(Known)()).SerializeToString())
    assert from_dict(Known, data) == expected
    assert from_dict(Known, to_dict(expected)) == expected
    assert from_dict(google.Struct, plain) == expected.struct
    assert from_dict(google.ListValue, data["values"]).values == expected.values


def test_spelt_out_fields_keep_what_plain_data_cannot_hold():
    odd = google.Value(unknown_fields=b"\xa0\6\1")
    message = Known(struct=google.Struct(fields={"a": google.Value(), "b": odd}), values=[odd])
    assert from_dict(Known, to_dict(message)) == message
    assert (
        from_dict(Known, {"struct": {"fields": message.struct.fields}, "values": [odd]}) == message
    )


@pytest.mark.parametrize(
    ("data", "path", "reason"),
    [
        ({"struct": {"a": [b"x"]}}, 'struct.fields["a"][0]', "that JSON can hold"),
        ({"struct": {"a": 2**53 + 1}}, 'struct.fields["a"]', "holds exactly"),
        ({"struct": {1: 1}}, "struct", "a string as the key"),
        ({"struct": [1]}, "struct", "expected a dict"),
        ({"values": [[1j]]}, "values[0].list_value.values[0]", "that JSON can hold"),
    ],
)
def test_a_fault_in_plain_data_has_its_path(data, path, reason):
    with pytest.raises(EncodeError, match=reason) as caught:
        from_dict(Known, data)
    assert caught.value.path == path


def test_a_dict_that_contains_itself_is_refused():
    plain, spelt_out = {}, {}
    plain.update(a=plain, b=plain)
    spelt_out["fields"] = {"a": {"struct_value": spelt_out}, "b": {"struct_value": spelt_out}}
    for data in (plain, spelt_out):
        with pytest.raises(EncodeError, match="nest"):
            from_dict(Known, {"struct": data})
