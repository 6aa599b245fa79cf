from dataclasses import make_dataclass
from datetime import datetime, timezone
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pywire import (
    INT32,
    Message,
    PywireError,
    SchemaError,
    convert,
    decode,
    encode,
    field,
    optional,
    read_stream,
    repeated,
    tables,
)
from pywire.schemas.tensorflow import Example, NodeDef
from pywire.tensorflow import from_example
from tests.samples import Known, Open

FAR = [datetime(1, 1, 1, tzinfo=timezone.utc), datetime(9999, 12, 31, tzinfo=timezone.utc)]


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def messages(cls, path, **options):
    table = tables.read(cls, path, **options).read_all()
    return [decode(cls, record) for record in tables.encode(cls, table)]


def test_a_file_records_its_time_unit_and_how_its_enums_are_held():
    tables.write(Known, {"time": FAR}, "times.parquet", time_unit="us")
    assert tables.read(Known, "times.parquet").read_all()["time"].to_pylist() == FAR
    tables.write(Open, {"colour": [1, 7]}, "enums.parquet", enum_names=True)
    for table in (pq.read_table("enums.parquet"), tables.read(Open, "enums.parquet").read_all()):
        assert table["colour"].to_pylist() == ["RED", "7"]
    numbers = tables.read(Open, "enums.parquet", enum_names=False).read_all()
    assert numbers["colour"].to_pylist() == [1, 7]


def test_a_file_with_no_checksum_and_no_note_but_its_type_still_opens():
    """The first releases wrote such files. A folder such as `run=1` adds no column to them."""
    Path("run=1").mkdir()
    lists = pa.table({"x": [[1], None]}, metadata={"pywire.type": "tensorflow.Example"})
    pq.write_table(lists, "run=1/a.parquet")
    convert("run=1/a.parquet", "a.tfrecord")
    assert list(map(from_example, read_stream(Example, "a.tfrecord"))) == [{"x": [1]}, {}]
    table = tables.decode(Open, [encode(message := Open(colour=1, child=Open(maybe=2)))])
    pq.write_table(table.replace_schema_metadata({"pywire.type": "open.All"}), "run=1/b.parquet")
    assert messages(Open, "run=1/b.parquet") == [message]


def test_no_flipped_bit_gives_other_values():
    cls = nested(0, optional)
    tables.write(cls, {"number": range(20)}, "a.parquet")
    good, unharmed = Path("a.parquet").read_bytes(), []
    for position in range(len(good)):
        damaged = bytearray(good)
        damaged[position] ^= 1 << position % 8
        Path("b.parquet").write_bytes(damaged)
        try:
            table = tables.read(cls, "b.parquet").read_all()
        except PywireError as error:
            assert error.file == "b.parquet"
        else:
            assert table.to_pydict() == {"number": list(range(20))}
            unharmed.append(good[position])
    assert bytes(unharmed) == b"pywire.crc32"


def test_pages_have_checksums_which_are_verified_in_any_file():
    tables.write(NodeDef, {"name": ["first-name"]}, "ours.parquet")
    pq.write_table(pa.table({"name": ["first-name"]}), "theirs.parquet", write_page_checksum=True)
    for path in map(Path, ["ours.parquet", "theirs.parquet"]):
        path.write_bytes(path.read_bytes().replace(b"first-name", b"girst-name"))
    with pytest.raises(OSError, match="CRC"):
        pq.read_table("ours.parquet", page_checksum_verification=True)
    with pytest.raises(PywireError, match="CRC"):
        messages(NodeDef, "theirs.parquet")


def test_a_file_that_another_program_rewrote_is_not_taken_for_damaged():
    tables.write(NodeDef, {"name": ["a", "b"], "op": ["A", "B"]}, "a.parquet")
    pq.write_to_dataset(pq.read_table("a.parquet")[1:], "parts", ["op"])
    assert messages(NodeDef, "parts") == [NodeDef(name="b", op="B")]


@pytest.mark.parametrize("source", ["t", "t/**/*.parquet", "t/**"])
@pytest.mark.parametrize("program", ["pandas", "duckdb"])
def test_hive_folders_give_their_columns_in_the_type_of_the_field(source, program):
    keys = {"maybe_text": ["007", "a/b é=", None], "maybe": [-1, 2, 3], "one_bool": [True] * 3}
    table = pa.table({"one_int32": [1, 2, 3], "colour": ["RED"] * 3, **keys})
    if program == "pandas":
        table.to_pandas().to_parquet("t", partition_cols=[*keys, "colour"])
    else:
        duckdb.from_arrow(table).write_parquet("t", partition_by=[*keys, "colour"])
    Path("t/_SUCCESS").touch()
    found = sorted(messages(Open, source), key=lambda message: message.one_int32)
    assert list(map(encode, found)) == tables.encode(Open, table)


def test_a_partition_that_is_no_field_or_another_file_in_the_folder_is_not_passed_over():
    pd.DataFrame({"name": ["a"], "day": [1]}).to_parquet("t", partition_cols=["day"])
    with pytest.raises(PywireError, match=r"no field 'day'.*ignore_unknown=True"):
        messages(NodeDef, "t")
    assert messages(NodeDef, "t", ignore_unknown=True) == [NodeDef(name="a")]
    Path("t/more.tfrecord").touch()
    with pytest.raises(PywireError, match=r"'more\.tfrecord' is not Parquet"):
        messages(NodeDef, "t")


def test_columns_that_are_no_fields_are_skipped_on_request():
    columns = {"maybe": [1, 2], "extra": ["a", "b"], "child": [{"maybe": 3, "more": 4}, None]}
    pq.write_table(pa.table(columns), "a.parquet")
    assert messages(Open, "a.parquet", columns=["maybe"]) == [Open(maybe=1), Open(maybe=2)]
    assert messages(Open, "a.parquet", columns=["last"]) == [Open(), Open()]
    assert messages(Open, "a.parquet", ignore_unknown=True)[0] == Open(maybe=1, child=Open(maybe=3))


@pytest.mark.parametrize("store_schema", [True, False])
def test_int96_times_are_utc_and_keep_far_years_and_nanoseconds(store_schema):
    options = {"use_deprecated_int96_timestamps": True, "store_schema": store_schema}
    pq.write_table(pa.table({"time": [*FAR, None]}), "far.parquet", **options)
    table = tables.read(Known, "far.parquet", time_unit="us").read_all()
    assert table["time"].to_pylist() == [*FAR, None]
    times = pa.array([[-1, 1], None], pa.list_(pa.timestamp("ns")))
    pq.write_table(pa.table({"times": times}), "fine.parquet", **options)
    timestamp = Known.__schema__.by_name["time"].type
    fields = [("times", list, repeated(1, timestamp))]
    cls = make_dataclass("Log", fields, bases=(Message,), kw_only=True)
    assert [each.times for each in messages(cls, "fine.parquet")] == [
        [timestamp(seconds=-1, nanos=999_999_999), timestamp(nanos=1)],
        [],
    ]


def nested(levels, declare):
    leaf = [("number", int, field(1, INT32))]
    cls = make_dataclass("Leaf", leaf, bases=(Message,), kw_only=True)
    for level in range(levels):
        fields = [("inner", object, declare(1, cls))]
        cls = make_dataclass(f"Level{level}", fields, bases=(Message,), kw_only=True)
    return cls


@pytest.mark.parametrize(("declare", "deepest"), [(repeated, 31), (optional, 62)])
def test_a_schema_is_written_only_if_it_is_not_too_deep_to_read(declare, deepest):
    row = {"number": 1}
    for _ in range(deepest):
        row = {"inner": [row] if declare is repeated else row}
    cls, table = nested(deepest, declare), {"inner": [row["inner"]]}
    tables.write(cls, table, "a.parquet")
    assert list(map(encode, messages(cls, "a.parquet"))) == tables.encode(cls, table)
    for levels in (deepest + 1, 98):
        with pytest.raises(SchemaError, match="too deep for Parquet"):
            tables.write(cls := nested(levels, declare), {}, "b.parquet")
        assert tables.encode(cls, tables.decode(cls, [b"\x0a\x00"])) == [b"\x0a\x00"]
    assert not Path("b.parquet").exists()
