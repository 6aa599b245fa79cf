import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pywire import EncodeError, PywireError, SchemaError, decode, encode, read_stream, write_stream
from pywire.errors import UnknownFieldsError
from pywire.schemas.tensorflow import Example, Feature, FloatList, SequenceExample
from pywire.tensorflow import from_example, iter_examples, read_examples, to_example, write_examples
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


FEATURES = {"id": "int64", "pixels": ("float32", [2]), "words": ("string", [None]), "raw": "bytes"}


def numbered(count):
    """Rows that fit `FEATURES`. Each feature is missing from some."""
    return [
        {
            "id": n if n % 7 else None,
            "pixels": [n, 0.5] if n % 5 else None,
            "words": ["é"] * (n % 4) or None,
            "raw": b"\xff" if n % 3 else None,
        }
        for n in range(count)
    ]


def test_declared_features_are_plain_values_fixed_lists_or_lists(path):
    rows = numbered(450)
    write_stream(
        [to_example({"other": [1, "a"][n % 2], **row}) for n, row in enumerate(rows)], path
    )
    table = read_examples(path, features={**FEATURES, "absent": ("string", [2, 3])})
    table.validate(full=True)
    assert table.to_pylist() == [{**row, "absent": None} for row in rows]
    types = [pa.int64(), pa.list_(pa.float32(), 2), pa.list_(pa.string()), pa.binary()]
    assert table.schema.types[:4] == types
    assert read_examples(path, features={}).shape == (450, 0)


@pytest.mark.parametrize("size", [1, 64, 200, 450, 1000])
@pytest.mark.parametrize("features", [None, FEATURES])
def test_batches_have_one_size_across_files(path, size, features):
    examples = list(map(to_example, numbered(900)))
    paths = [path.with_name(f"{n}.tfrecord") for n in range(3)]
    for name, some in zip(paths, (examples[:333], [], examples[333:]), strict=True):
        write_stream(some, name)
    batches = list(iter_examples(paths, size, features))
    whole, rest = divmod(900, size)
    assert [len(batch) for batch in batches] == [size] * whole + [rest] * bool(rest)
    assert pa.Table.from_batches(batches) == read_examples(paths, features=features)


def test_a_batch_has_the_features_that_were_met_so_far(path):
    write_stream([to_example({"a": 1})] * 399 + [Example(), to_example({"b": 2})], path)
    first, last = iter_examples(path, 300)
    assert first.schema.names == ["a"] and last.to_pylist()[-1] == {"a": None, "b": [2]}


@pytest.mark.parametrize("shape", [[4], [2, 2]])
def test_a_fixed_list_goes_to_numpy_with_no_copy(path, shape):
    matrix = np.arange(2000, dtype="float32").reshape(500, 4)
    write_examples({"x": [None, *matrix[1:]]}, path)
    matrix[0] = 0
    for index, batch in enumerate(iter_examples(path, 64, {"x": ("float32", shape)})):
        values = batch["x"].values if len(shape) == 1 else batch["x"].values.values
        found = values.to_numpy(zero_copy_only=True).reshape(-1, 4)
        assert found.tolist() == matrix[64 * index :][:64].tolist()
    assert index == 7


@pytest.mark.parametrize(
    ("bad", "text"),
    [
        ({"id": 0.5}, "id: expected int64, found float"),
        ({"id": [1, 2]}, "id: expected 1 value, found 2"),
        ({"id": np.zeros(0, int)}, "id: expected 1 value, found 0"),
        ({"pixels": [0.5]}, "pixels: expected 2 values, found 1"),
        ({"words": [b"a", b"\xff"]}, "words: expected UTF-8"),
    ],
)
def test_a_wrong_kind_or_length_is_an_error_with_its_record(path, bad, text):
    write_stream(map(to_example, [*numbered(250), bad]), path)
    with pytest.raises(PywireError, match=f"a.tfrecord: record 250, {text}"):
        list(iter_examples(path, features=FEATURES))
    with pytest.raises(EncodeError, match=f"^record 1, {text.partition(',')[0]}"):
        columns = {name: [None, value] for name, value in bad.items()}
        write_examples(columns, path, features={name: FEATURES[name] for name in bad})


def test_only_the_very_name_of_a_feature_is_chosen(path):
    names = ["a1", "b1", "", "x" * 300 + "1", "x" * 44 + "1"]
    no_key = bytes.fromhex("0a09 0a07 12051a030a0109")
    write_stream([to_example({name: n for n, name in enumerate(names)}), no_key], path)
    for n, name in enumerate(names):
        expected = [n, None if name else 9]
        assert read_examples(path, features={name: "int64"}).to_pydict() == {name: expected}


def test_an_irregular_record_gives_its_declared_features(path):
    twice = encode(to_example({"id": 1, "y": 2})) + encode(to_example({"id": 3}))
    two_keys = bytes.fromhex("0a10 0a0e 0a0179 0a026964 12051a030a0104")
    write_stream([twice, two_keys], path)
    assert read_examples(path, features={"id": "int64"}).to_pydict() == {"id": [3, 4]}


@pytest.mark.parametrize(
    "declared", ["int32", int, ("int64", 3), ("int64", [0]), ("int64", [2, None]), ("int64",)]
)
def test_a_bad_declaration_is_refused_at_the_call(path, declared):
    with pytest.raises(SchemaError, match="the feature 'x': expected"):
        iter_examples(path, features={"x": declared})


@pytest.mark.parametrize("size", [0, 1.5, None])
def test_a_bad_batch_size_is_refused_at_the_call(path, size):
    with pytest.raises(PywireError, match="batch_size"):
        iter_examples(path, size)


@pytest.mark.parametrize("ids", [[123456789, None], [2**60 + 2**10, None]])
def test_an_id_that_pandas_made_a_float_is_not_rounded(path, ids):
    with pytest.raises(EncodeError, match=f"^record 0, id: the whole number {ids[0]} .*features="):
        write_examples(pd.DataFrame({"id": ids}), path)


def test_declared_features_choose_the_columns_and_their_kinds(path):
    columns = {"id": [123456789, None], "x": [2**24 + 1, 2], "no": [object(), 1]}
    write_examples(pd.DataFrame(columns), path, features={"id": "int64", "x": "float32"})
    rows = [{"id": [123456789], "x": [2.0**24]}, {"x": [2.0]}]
    assert list(map(from_example, read_stream(Example, path))) == rows
    with pytest.raises(EncodeError, match="no column 'idd'; did you mean 'id'"):
        write_examples(columns, path, features={"idd": "int64"})


def test_declared_features_come_back_as_they_were_written(path):
    features = {**FEATURES, "grid": ("int64", [2, 3])}
    rows = [{**row, "grid": [[1, 2, 3], [4, 5, 6]]} for row in numbered(30)]
    write_examples(pd.DataFrame(rows), path, features=features)
    write_examples(read_examples(path, features=features), path, features=features)
    assert read_examples(path, features=features).to_pylist() == rows
    with pytest.raises(EncodeError, match=r"^record 0, grid: expected 3 values, found 2"):
        write_examples({"grid": np.ones((1, 3, 2), int)}, path, {"grid": features["grid"]})


@pytest.mark.parametrize("name", ["penguins_train.tfrecord", "taxi_transformed.tfrecord.gz"])
def test_real_files_hold_what_a_loop_finds(shared, name, tmp_path):
    path = tmp_path / "a.tfrecord"
    table = read_examples(real := shared / f"corpus/examples_{name}")
    examples = [decode(Example, record) for record in list(read_stream(bytes, real))[::20]]
    assert table.to_pylist()[::20] == list(map(from_example, examples))
    write_examples(table, path)
    assert read_examples(path) == table
