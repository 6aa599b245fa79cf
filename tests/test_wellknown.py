from datetime import datetime, timedelta, timezone

import pytest

from pywire import EncodeError, SchemaError, wellknown
from pywire.schemas import google
from tests.samples import M, Sub


def test_an_any_unpacks_only_as_its_own_type():
    packed = wellknown.pack(Sub(a=1))
    assert packed == google.Any(type_url="type.googleapis.com/Sub", value=b"\x08\1")
    assert wellknown.unpack(packed, Sub) == Sub(a=1)
    with pytest.raises(SchemaError, match="holds M"):
        wellknown.unpack(packed, M)


def test_a_time_before_1970_has_positive_nanos():
    moment = datetime(1970, 1, 1, 0, 59, 59, 750000, tzinfo=timezone(timedelta(hours=1)))
    timestamp = wellknown.from_datetime(moment)
    assert timestamp == google.Timestamp(seconds=-1, nanos=750_000_000)
    assert wellknown.to_datetime(timestamp) == moment


def test_a_time_with_no_zone_is_refused():
    with pytest.raises(EncodeError, match="time zone"):
        wellknown.from_datetime(datetime(2000, 1, 1))


def test_both_parts_of_a_duration_have_its_sign():
    duration = wellknown.from_timedelta(timedelta(seconds=-1.25))
    assert duration == google.Duration(seconds=-1, nanos=-250_000_000)
    assert wellknown.to_timedelta(duration) == timedelta(seconds=-1.25)


def test_a_struct_holds_what_json_holds():
    values = {"a": [None, True, 1.5, "x", {}], "b": []}
    assert wellknown.to_dict(wellknown.from_dict(values)) == values
    with pytest.raises(EncodeError, match="holds exactly") as caught:
        wellknown.from_dict({"a": [2**53 + 1]})
    assert caught.value.path == '["a"][0]'
