import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pywire import EncodeError, PywireError, decode, encode, read_stream, write_stream
from pywire.errors import UnknownFieldsError
from pywire.schemas.tensorflow import Example, Feature, FloatList, SequenceExample
from pywire.tensorflow import from_example, read_examples, to_example, write_examples
from tests.tables.rows import use_small_batches


@pytest.fixture
def path(tmp_path, monkeypatch):
    use_small_batches(monkeypatch, 200)
    return tmp_path / "a.tfrecord"


def test_an_example_has_the_bytes_that_tensorflow_writes():
    assert encode(to_example({"a": 1})).hex() == "0a0c0a0a0a016112051a030a0101"


def test_values_lists_and_arrays_become_features():
    given = {"s": "é", "b": [b"a", "b"], "i": np.array([1, 2]), "t": True, "f": [1, 0.5], "n": None}
    lists = {"s": ["é".encode()], "b": [b"a", b"b"], "i": [1, 2], "t": [1], "f": [1.0, 0.5]}
    assert from_example(to_example(given)) == lists
    empty = to_example({"list": [], "array": np.zeros(0)}).features.feature
    assert empty == {"list": Feature(), "array": Feature(float_list=FloatList())}
    assert from_example(Example()) == {}


@pytest.mark.parametrize("values", [[1, "a"], [[1]], [None], {"a": 1}, 2**63, 1e39, 1j])
def test_what_no_feature_holds_is_refused(values):
    with pytest.raises(EncodeError, match=r"^x: expected"):
        to_example({"x": values})


def test_a_feature_is_null_where_it_is_absent_however_late_it_comes(path):
    rows = [{"n": [n, -n], "odd": n / 2 if n % 2 else None} for n in range(450)]
    rows += [{"late": ["a", ""], "odd": np.zeros(0)}, {"odd": [], "never": []}]
    write_stream([*map(to_example, rows), Example()], path)
    table = read_examples(path)
    table.validate(full=True)
    assert table.to_pydict() == {
        "n": [[n, -n] for n in range(450)] + [None] * 3,
        "odd": [[n / 2] if n % 2 else None for n in range(450)] + [[], None, None],
        "late": [None] * 450 + [[b"a", b""], None, None],
        "never": [None] * 451 + [[], None],
    }
    types = pa.int64(), pa.float32(), pa.binary(), pa.null()
    assert table.schema.types == list(map(pa.list_, types))


def test_a_feature_with_no_kind_is_null_though_its_kind_shows_only_in_a_later_batch(path):
    write_stream([to_example({"x": []})] * 250 + [to_example({"x": 1})], path)
    assert read_examples(path).to_pydict() == {"x": [None] * 250 + [[1]]}


def test_parquet_is_not_taken_for_a_corrupt_file(tmp_path):
    pd.DataFrame({"x": [1]}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(PywireError, match=r"a\.parquet: expected a TFRecord file; .* Parquet"):
        read_examples(tmp_path / "a.parquet")


def test_a_null_among_string_views_is_an_absent_feature(path):
    write_examples({"x": pa.array(["a", None], pa.string_view())}, path)
    assert read_examples(path).to_pydict() == {"x": [[b"a"], None]}


def test_examples_with_no_features_are_still_rows(path):
    write_stream([Example()] * 3, path)
    assert read_examples(path).shape == (3, 0)
    write_stream([], path)
    assert read_examples(path).shape == (0, 0)


@pytest.mark.parametrize("before", [1, 250])
def test_a_feature_that_changes_kind_is_named(path, before):
    write_stream([to_example({"x": 1})] * before + [to_example({"x": 1.5})], path)
    with pytest.raises(PywireError, match=f"record {before}: the feature 'x' holds float here but"):
        read_examples(path)


def test_a_feature_that_comes_twice_has_its_last_values(path):
    write_stream([encode(to_example({"x": 1, "y": 2})) + encode(to_example({"x": 0.5}))], path)
    assert read_examples(path).to_pylist() == [{"x": [0.5], "y": [2]}]


def test_sequences_are_not_dropped(path):
    write_stream([encode(to_example({"x": 1})) + b"\x12\x00"], path)
    with pytest.raises(UnknownFieldsError, match=r"unknown field 2.*SequenceExample"):
        read_examples(path)
    assert next(read_stream(SequenceExample, path)).feature_lists is not None
    assert read_examples(path, drop_unknown=True).to_pylist() == [{"x": [1]}]


@pytest.mark.parametrize("make", [dict, pa.table, pd.DataFrame])
def test_each_row_is_written_as_to_example_makes_it(path, make):
    columns = {
        "id": [1, -(2**63), 300],
        "flag": [True, False, None],
        "score": [0.1, float("nan"), float("inf")],
        "name": ["é", None, ""],
        "words": [[b"a", b"x" * 200], [b""], None],
        "nothing": [[], None, []],
    }
    write_examples(make(columns), path)
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    assert list(read_stream(bytes, path)) == [encode(to_example(row)) for row in rows]


def test_a_matrix_is_a_list_for_each_row(path):
    write_examples({"m": np.arange(4, dtype="uint8").reshape(2, 2)}, path)
    assert read_examples(path).to_pydict() == {"m": [[0, 1], [2, 3]]}


@pytest.mark.parametrize(
    ("column", "text"),
    [
        ([[1], [2, None]], "record 1, x: .* null"),
        (np.array([0, 2**63], "uint64"), "record 1, x: expected int64 from"),
        ([[], [0, 1e39]], "record 1, x: .* 32-bit float"),
        (np.zeros((1, 2, 2)), "x: expected numbers, strings, or flat lists"),
        (pa.array([0], pa.date32()), "x: expected numbers"),
    ],
)
def test_a_column_that_no_feature_holds_is_refused(path, column, text):
    with pytest.raises(EncodeError, match=f"^{text}"):
        write_examples({"x": column}, path)
    assert not path.exists()


@pytest.mark.parametrize("name", ["penguins_train.tfrecord", "taxi_transformed.tfrecord.gz"])
def test_real_files_hold_what_a_loop_finds(shared, name, tmp_path):
    path = tmp_path / "a.tfrecord"
    table = read_examples(real := shared / f"corpus/examples_{name}")
    examples = [decode(Example, record) for record in list(read_stream(bytes, real))[::20]]
    assert table.to_pylist()[::20] == list(map(from_example, examples))
    write_examples(table, path)
    assert read_examples(path) == table
