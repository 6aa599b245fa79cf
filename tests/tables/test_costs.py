"""A small input that stands for a huge table is read in bounded batches, or refused."""

from dataclasses import make_dataclass

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pywire import (
    INT64,
    DecodeError,
    EncodeError,
    Message,
    convert,
    field,
    repeated,
    tables,
    write_stream,
)
from pywire.schemas.tensorflow import NodeDef
from pywire.tables.batches import BATCH_CELLS
from pywire.tensorflow import iter_examples, read_examples, to_example, write_examples

NUMBERS = [(f"n{number}", int, field(number, INT64)) for number in range(1, 501)]
Wide = make_dataclass("Wide", NUMBERS, bases=(Message,), kw_only=True)
Many = make_dataclass("Many", [("items", list, repeated(1, Wide))], bases=(Message,), kw_only=True)

LONG = "x" * 300_000
ZEROS = np.zeros(8192, np.int32)


def test_a_record_of_a_million_wide_sub_messages_is_refused():
    with pytest.raises(EncodeError, match=r"^record 1: .* cells .* limit for its size"):
        tables.decode(Many, [b"", b"\x0a\x00" * 10**6])


def test_many_records_of_wide_sub_messages_come_in_small_batches():
    records = [b"\x0a\x00" * 1000] * 100
    table = tables.decode(Many, records)
    assert table.num_rows == 100 and table.get_total_buffer_size() < 2**22
    assert max(len(chunk.values) for chunk in table["items"].chunks) * 500 <= BATCH_CELLS
    with pytest.raises(DecodeError, match=r"^record 100, "):
        tables.decode(Many, [*records, b"\x0a"])


def test_examples_that_each_have_their_own_feature_are_refused_unless_some_are_chosen(tmp_path):
    write_stream((to_example({f"f{n}": n}) for n in range(20_000)), path := tmp_path / "a.tfrecord")
    for read in (read_examples, lambda path: convert(path, tmp_path / "a.parquet", "Example")):
        with pytest.raises(EncodeError, match="over 10,000 different features"):
            read(path)
    assert read_examples(path, features={"f7": "int64"})["f7"].drop_null().to_pylist() == [7]


def test_a_full_table_may_have_any_number_of_features(tmp_path):
    write_stream([to_example({f"f{n}": n for n in range(10_001)})], path := tmp_path / "a.tfrecord")
    assert read_examples(path).shape == (1, 10_001)


def shared_views():
    view = pa.array([LONG], pa.string_view())
    views = pa.py_buffer(view.buffers()[1].to_pybytes()[:16] * len(ZEROS))
    return pa.Array.from_buffers(view.type, len(ZEROS), [None, views, view.buffers()[2]])


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("name", pa.DictionaryArray.from_arrays(ZEROS, [LONG])),
        ("name", pa.RunEndEncodedArray.from_arrays([len(ZEROS)], [LONG])),
        ("name", shared_views()),
        ("input", pa.ListViewArray.from_arrays(ZEROS, ZEROS + 1, [LONG])),
    ],
)
def test_shared_values_are_expanded_a_part_at_a_time(name, column):
    class Enough(Exception):
        pass

    class FirstWrite:
        def write(self, data):
            raise Enough(pa.total_allocated_bytes() - before)

    before = pa.total_allocated_bytes()
    with pytest.raises(Enough) as stopped:
        tables.write(NodeDef, {name: column}, FirstWrite(), "delimited")
    assert len(LONG) < stopped.value.args[0] < 2**24


def test_a_parquet_dictionary_is_expanded_a_part_at_a_time(tmp_path):
    column = pa.DictionaryArray.from_arrays(ZEROS, [LONG])
    pq.write_table(pa.table({"name": column}), path := tmp_path / "a.parquet", store_schema=False)
    before, reader = pa.total_allocated_bytes(), tables.read(NodeDef, path)
    assert next(reader)["name"][0].as_py() == LONG
    assert pa.total_allocated_bytes() - before < 2**24


def test_a_row_that_expands_past_the_limit_of_a_message_is_refused():
    names = pa.RunEndEncodedArray.from_arrays([2**40], ["a"])
    lists = pa.LargeListArray.from_arrays([0, 1, 2**40], names)
    with pytest.raises(EncodeError, match=r"^record 1: expected a row of at most"):
        tables.encode(NodeDef, {"input": lists})


def test_features_that_are_not_asked_for_are_not_built(tmp_path):
    write_examples({"image": [LONG] * 64, "label": range(64)}, path := tmp_path / "a.tfrecord")
    before = pa.total_allocated_bytes()
    batches = iter_examples(path, 32, {"label": "int64"})
    assert next(batches)["label"].to_pylist() == list(range(32))
    assert pa.total_allocated_bytes() - before < len(LONG)
