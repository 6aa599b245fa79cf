from datetime import datetime, timedelta, timezone
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pywire import EncodeError, decode, encode, tables
from pywire.tables import batches
from tests.samples import Closed, Known, Open

INT_TO_TEXT = pa.map_(pa.int32(), pa.string())
NEW_YEAR = datetime(2020, 1, 1, tzinfo=timezone.utc)


def written(cls, table, **options):
    return [decode(cls, record) for record in tables.encode(cls, table, **options)]


def test_the_bytes_are_those_of_the_specification():
    table = {"one_string": ["testing", ""], "one_int32": [150, -1], "many_sint32": [[-1, 64], []]}
    assert [record.hex() for record in tables.encode(Open, table)] == [
        "089601" + "720774657374696e67" + "ca0103018001",
        "08ffffffffffffffffff01",
    ]


def test_a_null_or_a_missing_column_is_an_unset_field():
    table = {
        "maybe": [0, None],
        "one_int32": [None, 0],
        "many_bool": [None, []],
        "child": [None] * 2,
    }
    assert tables.encode(Open, table) == [encode(Open(maybe=0)), b""]


@pytest.mark.parametrize(
    ("name", "column", "value"),
    [
        ("one_int32", pa.array([7], pa.uint8()), 7),
        ("one_uint64", pa.array([2**63 - 1]), 2**63 - 1),
        ("one_uint64", [2**64 - 1], 2**64 - 1),
        ("one_int32", np.array([7], ">i4"), 7),
        ("one_string", pa.DictionaryArray.from_arrays([0], pa.array(["a"], "string_view")), "a"),
        ("one_int32", pa.RunEndEncodedArray.from_arrays([1], [7]), 7),
        ("by_int", [{2: "b"}], {2: "b"}),
        ("children", [[{"by_int": [(2, "b")]}]], [Open(by_int={2: "b"})]),
        ("one_double", pa.array([3]), 3.0),
        ("one_float", pa.array([0.1]), float(np.float32(0.1))),
        ("one_string", pa.array(["é"], pa.large_string()), "é"),
        ("one_string", pa.array(["a"]).dictionary_encode(), "a"),
        ("one_bytes", np.array([b"a\0b"]), b"a\0b"),
        ("many_float", np.array([[1, 2]], "float32"), [1, 2]),
        ("many_int32", pa.array([[1, 2]], pa.list_(pa.int64(), 2)), [1, 2]),
        ("many_string", pa.array([["a"], ["b"]], pa.large_list(pa.string()))[1:], ["b"]),
        ("by_int", pa.array([[(1, "a")], [(2, "b")]], INT_TO_TEXT)[1:], {2: "b"}),
        ("child", pa.array([{"child": {"maybe": 1}}]), Open(child=Open(maybe=1))),
    ],
)
def test_any_type_will_do_that_holds_the_value(name, column, value):
    assert written(Open, {name: column}) == [Open(**{name: value})]


def test_a_dataframe_keeps_its_nan_and_its_named_index_and_loses_no_integer():
    frame = pd.DataFrame(
        {
            "one_double": [np.nan, 1],
            "maybe": [None, 2],
            "maybe_text": ["a", None],
            "many_float": [[np.nan], np.nan],
            "one_int64": pd.array([2**60 + 1, None], "Int64"),
            "one_string": pd.Categorical(["x", "y"]),
        },
        index=pd.Index([5, 6], name="one_int32"),
    )
    first = {"one_double": np.nan, "many_float": [np.nan], "one_int64": 2**60 + 1}
    assert tables.encode(Open, frame) == [
        encode(Open(**first, maybe_text="a", one_string="x", one_int32=5)),
        encode(Open(one_double=1, maybe=2, one_string="y", one_int32=6)),
    ]


def test_among_objects_a_nan_is_missing_unless_the_others_are_floats():
    columns = {"one_double": [1.0, np.nan, None], "maybe_text": ["a", np.nan, None]}
    frame = pd.DataFrame(columns, dtype=object).assign(one_bytes=np.nan)
    expected = [Open(one_double=1, maybe_text="a"), Open(one_double=np.nan), Open()]
    assert tables.encode(Open, frame) == list(map(encode, expected))


def test_an_index_that_repeats_a_column_is_written_once():
    frame = pd.DataFrame({"maybe": [4, 4]}).set_index("maybe", drop=False, append=True)
    assert written(Open, frame) == [Open(maybe=4)] * 2


def test_a_table_comes_back_from_python_objects():
    messages = [Open(one_uint64=2**64 - 1, by_int={1: "a"}, child=Open(maybe=0)), Open()]
    table = tables.decode(Open, list(map(encode, messages)))
    assert written(Open, table.to_pydict()) == messages
    assert written(Open, table.to_pandas()[["one_uint64", "by_int"]])[0].by_int == {1: "a"}
    assert written(Open, table.to_pandas(types_mapper=pd.ArrowDtype)) == messages


def test_the_times_of_pandas_keep_their_nanoseconds_in_a_list():
    table = {"time": [pd.Timestamp(1001, tz="UTC"), pd.NaT], "duration": [None, pd.Timedelta(-7)]}
    first, second = written(Known, table)
    assert (first.time.nanos, second.time, second.duration.nanos) == (1001, None, -7)


def test_the_decimals_and_intervals_of_duckdb_keep_their_values():
    numbers = duckdb.sql("select sum(9007199254740993) one_int64, 0.3 one_double")
    assert written(Open, numbers) == [Open(one_int64=2**53 + 1, one_double=0.3)]
    spans = duckdb.sql("select unnest(['1 day -1.5 s', '-1 day 1.5 s', null])::interval duration")
    *both, unset = (known.duration for known in written(Known, spans))
    assert [(span.seconds, span.nanos) for span in both] == [
        (86_398, 500_000_000),
        (-86_398, -500_000_000),
    ]
    assert unset is None


def test_times_may_have_any_unit_and_zone():
    moment = datetime(9999, 12, 31, 12, 0, 0, 1, timezone(timedelta(hours=2)))
    early = datetime(1969, 12, 31, 23, 59, 59, 250_000, timezone.utc)
    spans = pa.array([-1500, None], pa.duration("ms"))
    late, before = written(Known, {"time": [moment, early], "duration": spans})
    assert (late.time.seconds, late.time.nanos) == (253_402_250_400, 1000)
    assert (before.time.seconds, before.time.nanos) == (-1, 250_000_000)
    assert (late.duration.seconds, late.duration.nanos) == (-1, -500_000_000)
    assert before.duration is None


def test_what_lies_under_a_null_is_neither_checked_nor_written():
    mask = pa.array([True, False])
    strict = pa.StructArray.from_arrays([[2**40, 1]], ["id"], mask=mask)
    sizes = pa.ListArray.from_arrays([0, 1, 2], [9, 1], mask=mask)
    text = pa.StructArray.from_arrays([["hidden", "a"]], ["x"], mask=mask).flatten()[0]
    records = tables.encode(Closed, {"strict": strict, "sizes": sizes, "text": text})
    assert [record.hex() for record in records] == ["", "120161" + "2001" + "6a020801"]


@pytest.mark.parametrize(
    ("cls", "table", "text"),
    [
        (Open, {"one_int32": [0, 0, 2**31]}, "record 2, one_int32: expected int32 from"),
        (Open, {"one_uint64": [0, -1]}, "record 1, one_uint64: expected uint64 from"),
        (Open, {"one_int64": [1.5]}, "record 0, one_int64: expected int64, found 1.5"),
        (Open, {"one_int64": [2.0**60]}, "record 0, one_int64: expected int64, found 1.15"),
        (Open, {"one_int32": ["1"]}, "one_int32: expected int32, found a column of string"),
        (Open, {"one_int32": [True]}, "one_int32: expected int32, found a column of bool"),
        (Open, {"one_string": [b"a"]}, "one_string: expected string, found a column of binary"),
        (Open, {"many_int32": pa.array([1])}, "many_int32: expected lists"),
        (Open, {"many_int32": [[1], [], [2, None]]}, r"record 2, many_int32\[1\]: .* null"),
        (Open, {"children": [[], [{"maybe": 2**40}]]}, r"record 1, children\[0\].maybe: "),
        (Open, {"by_int": pa.array([[(4, None)]], INT_TO_TEXT)}, r"record 0, by_int\[4\]: "),
        (Open, {"by_int": pa.array([[(4, "a")] * 2], INT_TO_TEXT)}, r"record 0, .* key twice"),
        (Open, {"pick_int": [1, 1], "pick_text": [None, ""]}, "record 1, pick_text: .* oneof"),
        (Open, {"child": [b"", b"\x08"]}, "record 1, child: expected an encoded open.All"),
        (Open, {"maybee": [1]}, "maybee: open.All has no field 'maybee'; did you mean 'maybe'"),
        (Open, {"child": [{"x": 1}]}, "child.x: open.All has no field"),
        (Open, pa.table([[1], [2]], ["maybe", "maybe"]), "maybe: two columns have this name"),
        (Open, {"maybe": [1], "last": [1, 2]}, "last: expected 1 rows, as in 'maybe', found 2"),
        (Open, {"maybe": [1, "a"]}, "record 1, maybe: expected int32, found 'a'"),
        (Open, {"many_uint64": [[], [0, 2**64]]}, "record 1, many_uint64: expected uint64 from"),
        (Open, {"many_string": [["a"], "bc"]}, "record 1, many_string: expected a list"),
        (Open, {"by_int": [{}, [1]]}, "record 1, by_int: expected a key and a value"),
        (Open, {"child": [{}, 1]}, "record 1, child: expected a dict"),
        (Open, {"one_float": [np.inf, 1e300]}, "record 1, one_float: .* fits a 32-bit float"),
        (Open, {"one_int64": [Decimal(1), Decimal("1.5")]}, "record 1, one_int64: expected int64"),
        (Open, {"one_string": pa.array([b"", b"\xff"]).view("string")}, "record 1, .* UTF-8"),
        (Open, pd.DataFrame({"maybe": [1]}, pd.Index([2], name="maybe")), "maybe: two columns"),
        (Open, pa.chunked_array([[1]]), "expected a table"),
        (Open, [b""], "expected a table"),
        (Closed, {"size": [None, 3]}, "record 1, size: expected a member of the closed enum"),
        (Closed, {"strict": [None, {"weight": 1}]}, "record 1, strict.id: a required field"),
        (
            Known,
            {"time": pa.array([0], pa.timestamp("s"))},
            "time: expected times with a time zone",
        ),
        (Known, {"time": [NEW_YEAR, datetime(2020, 1, 1)]}, "record 1, time: .* a time zone"),
        (Known, {"time": [NEW_YEAR, 5]}, "record 1, time: expected a datetime, found 5"),
        (Known, {"duration": [pa.MonthDayNano([1, 0, 0])]}, "record 0, duration: a month has no"),
        (Known, {"time": pa.array([2**40], pa.timestamp("s", "UTC"))}, "record 0, time: .* 9999"),
        (Known, {"duration": pa.array([1])}, "duration: expected duration"),
    ],
)
def test_a_value_that_would_change_is_refused_with_its_place(cls, table, text, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    with pytest.raises(EncodeError, match=f"^{text}"):
        tables.encode(cls, table)


@pytest.mark.parametrize(
    "make", [dict, pa.table, lambda _: duckdb.sql("select [{'value': 'V', 'key': 3}] by_int")]
)
def test_the_key_and_the_value_of_an_entry_go_by_name(make):
    table = make({"by_int": [[{"value": "V", "key": 3}]]})
    assert written(Open, table) == [Open(by_int={3: "V"})]


@pytest.mark.parametrize("make", [dict, pa.table])
def test_an_entry_with_other_names_is_refused(make):
    with pytest.raises(EncodeError, match=r"by_int.*key and"):
        tables.encode(Open, make({"by_int": [[{"a": 1, "b": "x"}]]}))


def test_a_null_struct_hides_a_child_that_is_run_end_encoded():
    child = pa.RunEndEncodedArray.from_arrays([2], [7])
    structs = pa.StructArray.from_arrays([child], ["one_int32"], mask=pa.array([True, False]))
    assert written(Open, {"one_int32": [1, 2], "child": structs}) == [
        Open(one_int32=1),
        Open(one_int32=2, child=Open(one_int32=7)),
    ]


@pytest.mark.parametrize("make", [np.asarray, list])
@pytest.mark.parametrize(
    ("unit", "seconds", "nanos"),
    [("10s", 30, 0), ("2D", 6 * 86_400, 0), ("h", 10_800, 0), ("250ms", 0, 750_000_000)],
)
def test_numpys_durations_count_their_own_unit(make, unit, seconds, nanos):
    first, second = written(Known, {"duration": make(np.array([3, "NaT"], f"m8[{unit}]"))})
    assert (first.duration.seconds, first.duration.nanos, second.duration) == (seconds, nanos, None)


@pytest.mark.parametrize("spans", [np.array([1], "m8[M]"), np.array([2**62], "m8[4s]")])
def test_a_duration_of_numpys_that_has_no_exact_seconds_is_refused(spans):
    with pytest.raises(EncodeError, match="duration: expected"):
        tables.encode(Known, {"duration": spans})


def test_a_masked_value_is_null():
    masked = np.ma.array([1, 2], mask=[False, True])
    assert written(Open, {"maybe": masked}) == [Open(maybe=1), Open()]
    for lists in ([masked], masked.reshape(1, 2)):
        with pytest.raises(EncodeError, match=r"^record 0, many_int32\[1\]: .* null"):
            tables.encode(Open, {"many_int32": lists})


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_numpys_matrix_gives_its_rows_and_its_strings_are_text():
    text = np.array(["a\0é", None], np.dtypes.StringDType(na_object=None))
    assert written(Open, {"many_int32": np.matrix([[1, 2], [3, 4]]), "maybe_text": text}) == [
        Open(many_int32=[1, 2], maybe_text="a\0é"),
        Open(many_int32=[3, 4]),
    ]


def test_an_enum_takes_names_and_numbers():
    for column in (["FAR", None, "RED"], ["FAR", 0, 1.0], pd.Categorical(["FAR", None, "RED"])):
        assert [each.colour for each in written(Open, {"colour": column})] == [300, 0, 1]
    with pytest.raises(EncodeError, match=r"^record 1, colours\[1\]: .*did you mean 'RED'"):
        tables.encode(Open, {"colours": [["RED"], ["RED", "red"]]})
    with pytest.raises(EncodeError, match="closed enum"):
        tables.encode(Closed, {"size": ["7"]})


@pytest.mark.parametrize("make", [dict, pa.table, pd.DataFrame])
def test_a_wrapper_takes_its_plain_value(make):
    records = tables.encode(Known, make({"wrapped": [5, 0, None]}))
    assert [record.hex() for record in records] == ["3a020805", "3a00", ""]


def test_text_is_not_taken_for_bytes_because_its_neighbour_is():
    with pytest.raises(EncodeError, match=r"^record 1, one_bytes: expected bytes, found 'a'"):
        tables.encode(Open, {"one_bytes": [b"a", "a"]})


def test_dicts_that_are_too_deep_or_contain_themselves_are_refused():
    deep, endless = {"maybe": 1}, {}
    endless["child"] = endless
    for _ in range(99):
        deep = {"child": deep}
    assert len(written(Open, {"child": [deep]})) == 1
    for cell in ({"child": deep}, endless):
        with pytest.raises(EncodeError, match="nested"):
            tables.encode(Open, {"child": [cell]})


def test_partial_allows_a_required_field_to_be_unset():
    assert tables.encode(Closed, {"strict": [{"id": None}]}, partial=True) == [b"\x6a\x00"]
