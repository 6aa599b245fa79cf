from dataclasses import dataclass, make_dataclass
from datetime import datetime, timedelta, timezone

import pyarrow as pa
import pytest

from pywire import (
    INT32,
    DecodeError,
    EncodeError,
    Message,
    PywireError,
    SchemaError,
    decode,
    encode,
    field,
    optional,
    tables,
)
from pywire.errors import UnknownFieldsError
from pywire.tables import batches
from tests.samples import TYPES, Closed, Known, Open

Timestamp, Duration = (Known.__schema__.by_name[name].type for name in ("time", "duration"))


def cells(cls, name, *records, **options):
    """One column, which must be the same whether the records are walked or read in steps."""
    records = [bytes.fromhex(r) if isinstance(r, str) else encode(r) for r in records]
    found = tables.decode(cls, records, **options)[name].to_pylist()
    assert tables.decode(cls, records * 200, **options)[name].to_pylist() == found * 200
    return found


@pytest.mark.parametrize(
    ("name", "type"),
    {
        "one_sint32": pa.int32(),
        "one_fixed32": pa.uint32(),
        "one_sfixed64": pa.int64(),
        "one_uint64": pa.uint64(),
        "one_float": pa.float32(),
        "one_bool": pa.bool_(),
        "one_string": pa.string(),
        "colour": pa.int32(),
        "from_": pa.bool_(),
        "many_bytes": pa.list_(pa.binary()),
        "by_sint": pa.map_(pa.int64(), pa.float64()),
        "child": pa.binary(),
        "children": pa.list_(pa.binary()),
    }.items(),
)
def test_a_column_has_its_fields_type_even_with_no_records(name, type):
    assert tables.decode(Open, []).schema.field(name).type == type


def test_only_a_field_with_presence_is_null_when_unset():
    (row,) = tables.decode(Open, [b""]).to_pylist()
    names = "one_int32", "one_string", "many_int32", "by_int", "maybe", "pick_text", "child"
    assert [row[name] for name in names] == [0, "", [], [], None, None, None]
    assert cells(Closed, "number", "", "0800") == [None, 0]
    assert cells(Closed, "strict", "", "6a00") == [None, {"id": None, "weight": None}]


def test_irregular_records_are_read_among_regular_ones():
    assert cells(Open, "one_int32", "0801", "0802 0803", "0804") == [1, 3, 4]
    assert cells(Open, "pick_int", "900105", "900105 9a0100") == [5, None]
    assert cells(Open, "by_int", "9a0305 0801120161 9a0305 0801120162") == [[(1, "b")]]
    assert cells(Closed, "strict", "6a020801 6a00") == [{"id": 1, "weight": None}]
    assert cells(Closed, "part", "4b 0807 4c", "") == [{"a": 7, "inner": None}, None]


def test_packed_and_unpacked_numbers_join_in_their_order():
    assert cells(Open, "many_int32", "a80101 aa0103029601 a80104 aa0100", "") == [
        [1, 2, 150, 4],
        [],
    ]


def test_an_entry_with_no_key_or_value_has_the_defaults():
    assert cells(Open, "by_int", "9a0300") == [[(0, "")]]
    assert cells(Known, "flags", "4200") == [[("", {"value": False})]]


def test_a_signalling_nan_keeps_its_bits():
    records = [bytes.fromhex("5d 0100807f"), bytes.fromhex("0801 0801 5d 0100807f")]
    column = tables.decode(Open, records)["one_float"].chunk(0)
    assert column.view(pa.uint32()).to_pylist() == [0x7F800001] * 2


def test_times_are_arrows_own():
    known = Known(
        time=Timestamp(seconds=-1, nanos=5000), duration=Duration(seconds=-1, nanos=-1000)
    )
    moment = datetime(1969, 12, 31, 23, 59, 59, 5, timezone.utc)
    assert cells(Known, "time", known, "") == [moment, None]
    assert cells(Known, "duration", known) == [-timedelta(seconds=1, microseconds=1)]


@pytest.mark.parametrize("sign", [1, -1])
def test_the_furthest_times_that_fit_are_exact_and_the_next_are_refused(sign):
    def known(nanoseconds):
        time = Timestamp(
            **dict(zip(("seconds", "nanos"), divmod(sign * nanoseconds, 10**9), strict=True))
        )
        seconds, nanos = divmod(nanoseconds, 10**9)
        return [
            Known(time=time),
            Known(duration=Duration(seconds=sign * seconds, nanos=sign * nanos)),
        ]

    table = tables.decode(Known, map(encode, known(2**63 - 1)))
    assert table["time"][0].value == table["duration"][1].value == sign * (2**63 - 1)
    for far in (2**63, 2**63 + 10**9, 2**64, 2**64 + 10**9):
        for message in known(far):
            with pytest.raises(EncodeError, match=r"^record 1, (time|duration): Arrow's nanos"):
                tables.decode(Known, [b"", encode(message)])


@pytest.mark.parametrize(
    "message",
    [
        Known(time=Timestamp(nanos=-1)),
        Known(time=Timestamp(nanos=10**9)),
        Known(time=Timestamp(seconds=-(2**63))),
        Known(duration=Duration(seconds=1, nanos=-1)),
    ],
)
def test_a_time_that_is_not_valid_is_refused(message):
    with pytest.raises(EncodeError, match=r"^record 0, (time|duration): expected"):
        tables.decode(Known, [encode(message)])


def test_microseconds_hold_every_year_and_refuse_a_finer_digit():
    first = Known(time=Timestamp(seconds=-62_135_596_800))
    last = Known(time=Timestamp(seconds=253_402_300_799, nanos=999_999_000))
    ends = [moment.replace(tzinfo=timezone.utc) for moment in (datetime.min, datetime.max)]
    assert cells(Known, "time", first, last, time_unit="us") == ends
    span = Known(duration=Duration(seconds=-315_576_000_000, nanos=-1000))
    assert cells(Known, "duration", span, time_unit="us") == [-timedelta(0, 315_576_000_000, 1)]
    for time, unit, text in [
        (first.time, "ns", 'pass time_unit="us"'),
        (Timestamp(nanos=1), "us", 'pass time_unit="ns"'),
        (Timestamp(seconds=2**35, nanos=1), "ns", "no value of time_unit"),
        (Timestamp(seconds=253_402_300_800), "us", "years 1 to 9999"),
    ]:
        with pytest.raises(EncodeError, match=f"^record 0, time: .*{text}"):
            tables.decode(Known, [encode(Known(time=time))], time_unit=unit)
    with pytest.raises(PywireError, match='expected "ns" or "us"'):
        tables.decode(Known, [], time_unit="days")


def test_enums_are_names_on_request_and_a_number_with_no_name_is_kept():
    message = Open(colour=300, colours=[1, 7, -2], by_bool={True: 0})
    table = tables.decode(Open, records := [encode(message), b""], enum_names=True)
    assert table.select(["colour", "colours", "by_bool", "pick_colour"]).to_pydict() == {
        "colour": ["FAR", "BLACK"],
        "colours": [["RED", "7", "NEGATIVE"], []],
        "by_bool": [[(True, "BLACK")], []],
        "pick_colour": [None, None],
    }
    assert tables.encode(Open, table) == tables.encode(Open, table.to_pydict()) == records


def test_a_displaced_oneof_member_in_a_recursive_field_is_read():
    # child { pick_child {} pick_int: 1 }
    (child,) = cells(Open, "child", "8a0106 a20100 900101")
    assert decode(Open, child) == Open(pick_int=1)


def test_a_proto2_string_that_is_not_utf8_is_refused():
    with pytest.raises(EncodeError, match=r"^record 1, text: a column of strings holds only UTF-8"):
        tables.decode(Closed, [b"\x12\x02\xc3\xa9", b"\x12\x01\xc3", b"\x12\x01\xa9"])


@pytest.mark.parametrize(
    ("record", "place", "number"),
    [
        ("f80101", "", 31),
        ("6a03f80101", ", strict", 31),
        ("42054203f80101", ", child.child", 31),
        ("0d00000000", "", 1),  # Another wire type.
        ("1809", "", 3),  # A number that the closed enum lacks.
        ("2a020109", "", 5),
        ("3203f80101", "", 6),  # In a map's entry.
        ("fb01fc01", "", 31),
    ],
)
def test_unknown_fields_are_refused_unless_dropped(record, place, number):
    with pytest.raises(UnknownFieldsError) as raised:
        tables.decode(Closed, [b"", bytes.fromhex(record)])
    expected = f"record 1{place}: a table has no place for the unknown field {number}"
    assert str(raised.value) == f"{expected}; pass drop_unknown=True to leave such fields out"
    assert cells(Closed, "text", record + "120161", drop_unknown=True) == ["a"]


def test_columns_come_in_the_order_asked_for_and_the_others_are_not_read():
    record = encode(Known(time=Timestamp(seconds=2**40), values=[])) + bytes.fromhex("3a020805")
    table = tables.decode(Known, [record], columns=["wrapped", "mask"])
    assert table.to_pylist() == [{"wrapped": {"value": 5}, "mask": None}]
    assert tables.decode(Known, [record] * 3, columns=[]).num_rows == 3
    assert cells(Open, "pick_int", "900105 9a0100", columns=["pick_int"]) == [None]
    with pytest.raises(SchemaError, match="no field 'tim'; did you mean 'time'"):
        tables.decode(Known, [], columns=["tim"])


def test_records_may_be_any_bytes_or_an_arrow_array(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    monkeypatch.setattr(batches, "BATCH_BYTES", 3)
    records = [b"\x08\x01", b"", b"\x08\x96\x01\x10\x01", b"\x08\x04", b"\x08\x05"]
    for given in (
        tuple(records),
        iter(records),
        map(bytearray, records),
        map(memoryview, records),
        pa.array([b"\xff", *records])[1:],
        pa.array(records, pa.large_binary()),
        pa.chunked_array([records[:2], records[2:]]),
    ):
        assert tables.decode(Open, given)["one_int32"].to_pylist() == [1, 0, 150, 4, 5]
    with pytest.raises(DecodeError, match=r"^record 5, offset 1, one_int32: "):
        tables.decode(Open, [*records, b"\x08"])


@pytest.mark.parametrize(
    ("records", "text"),
    [
        (b"\x08\x01", "expected a sequence of records"),
        ([b"", "text"], "record 1, .*expected bytes"),
        (pa.array([b"", None]), "record 1, .*found None"),
        (pa.array(["text"]), "expected an array of binary"),
    ],
)
def test_what_is_not_records_is_refused(records, text):
    with pytest.raises(DecodeError, match=text):
        tables.decode(Open, records)


def test_one_long_list_among_short_ones():
    lists = [[str(n) * n for n in range(size)] for size in [2] * 150 + [400] + [0, 3] * 50]
    table = tables.decode(Open, [encode(Open(many_string=each)) for each in lists])
    assert table["many_string"].to_pylist() == lists


def test_the_limit_of_depth_is_that_of_decode():
    record = encode(Closed(strict=TYPES["closed.Strict"](id=1), child=Closed(child=Closed())))
    assert tables.decode(Closed, [record], max_depth=2).num_rows == 1
    for name, depth in (("child", 1), ("strict", 0)):
        with pytest.raises(DecodeError, match="max_depth"):
            tables.decode(Closed, [record], max_depth=depth, columns=[name])


def test_a_schema_that_unfolds_into_too_many_columns_is_refused():
    @dataclass(kw_only=True)
    class Leaf(Message):
        number: int = field(1, INT32)

    cls = Leaf
    for level in range(40):
        pair = [("a", object, optional(1, cls)), ("b", object, optional(2, cls))]
        cls = make_dataclass(f"Level{level}", pair, bases=(Message,), kw_only=True)
    with pytest.raises(SchemaError, match="unfolds into more than"):
        tables.decode(cls, [])
