"""A message is a time or a wrapper by the same rule as in JSON: by its name and its fields."""

from datetime import datetime, timezone

import pyarrow as pa
import pytest

from pywire import EncodeError, load_proto, tables

MOMENT = datetime(1970, 1, 1, 0, 0, 5, 7, timezone.utc)


def holder_of(tmp_path, name, fields):
    """A message whose field `held` is a copy of a well-known type, with these fields."""
    path = tmp_path / "copy.proto"
    path.write_text(
        'syntax = "proto3"; package google.protobuf;'
        f"message {name} {{ {fields} }} message Holder {{ {name} held = 1; }}"
    )
    return load_proto(path)["google.protobuf.Holder"]


def test_an_edited_timestamp_is_a_struct_but_still_takes_times(tmp_path):
    cls = holder_of(tmp_path, "Timestamp", "optional int64 seconds = 1; optional int32 nanos = 2;")
    records = tables.encode(cls, pa.table({"held": [MOMENT]}))
    assert records == [bytes.fromhex("0a05 0805 10d836")]
    assert tables.decode(cls, records).to_pydict() == {"held": [{"seconds": 5, "nanos": 7000}]}


def test_the_order_in_which_a_timestamp_declares_its_fields_does_not_matter(tmp_path):
    cls = holder_of(tmp_path, "Timestamp", "int32 nanos = 2; int64 seconds = 1;")
    table = tables.decode(cls, [bytes.fromhex("0a05 0805 10d836")], time_unit="us")
    assert table.to_pydict() == {"held": [MOMENT]}


def test_an_edited_wrapper_takes_no_plain_value(tmp_path):
    cls = holder_of(tmp_path, "Int32Value", "repeated int32 value = 1;")
    with pytest.raises(EncodeError, match="held: expected a dict, found 3"):
        tables.encode(cls, {"held": [3]})
