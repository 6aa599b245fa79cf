import io
import subprocess
import sys
from dataclasses import dataclass

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
import tqdm

from pywire import (
    INT32,
    INT64,
    STRING,
    DecodeError,
    EncodeError,
    Message,
    encode,
    field,
    mapping,
    optional,
    read_stream,
    repeated,
    tables,
    write_stream,
)
from pywire.schemas.google import Empty, Timestamp
from pywire.tables.parquet import reader as parquet
from tests.tables.rows import use_small_batches


@dataclass(kw_only=True)
class Visit(Message):
    id: int = field(1, INT64)
    pages: list[str] = repeated(2, STRING)
    counts: dict[str, int] = mapping(3, STRING, INT32)
    at: Timestamp | None = optional(4, Timestamp)
    left: Empty | None = optional(5, Empty)


VISITS = [
    Visit(id=1, pages=["a", "b"], counts={"a": 2}, at=Timestamp(seconds=86_400), left=Empty()),
    Visit(id=2),
    Visit(id=3, pages=["c"]),
]
TABLE = tables.decode(Visit, map(encode, VISITS))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, tmp_path):
    use_small_batches(monkeypatch, 2)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "framing"), [("a.tfrecord.gz", None), ("a.bin", "delimited"), ("a.bin", "grpc")]
)
def test_a_table_goes_to_a_stream_and_back_in_batches(name, framing):
    tables.write(Visit, TABLE, name, framing)
    assert list(read_stream(Visit, name, framing)) == VISITS
    batches = list(tables.read(Visit, name, framing))
    assert [batch.num_rows for batch in batches] == [2, 1]
    assert pa.Table.from_batches(batches) == TABLE


def test_files_come_from_a_list_or_a_glob_in_order(tmp_path):
    for name, visits in {
        "v-1": VISITS[1:],
        "v-0": VISITS[:1],
        "v-2": [],
        "v[0]": VISITS[2:],
    }.items():
        write_stream(visits, name, "tfrecord")
    for paths, ids in (("v-*", [1, 2, 3]), ([tmp_path / "v-1", "v-0"], [2, 3, 1]), ("v[0]", [3])):
        assert tables.read(Visit, paths, columns=["id"]).read_all().to_pydict() == {"id": ids}
    with pytest.raises(FileNotFoundError, match=r"w-\*"):
        tables.read(Visit, ["v-0", "w-*"])


def test_an_error_is_that_of_read_stream_with_the_name_of_the_file():
    write_stream([*VISITS, b"\x08\x01\x12\x05a"], "a.tfrecord")
    with pytest.raises(DecodeError) as expected:
        list(read_stream(Visit, "a.tfrecord"))
    with pytest.raises(DecodeError) as found:
        tables.read(Visit, "a.tfrecord").read_all()
    assert str(found.value) == str(expected.value) and found.value.file == "a.tfrecord"


def test_the_rows_before_a_bad_checksum_are_delivered(tmp_path):
    write_stream(VISITS * 2, path := tmp_path / "a.tfrecord")
    path.write_bytes(path.read_bytes()[:-1] + b"?")
    ids = []
    with pytest.raises(DecodeError, match=r"record 5, .*checksum"):
        for batch in tables.read(Visit, path):
            ids += batch["id"].to_pylist()
    assert ids == [1, 2, 3, 1, 2]


@pytest.mark.parametrize("name", ["a.tfrecord", "a.parquet"])
def test_a_bad_table_leaves_the_old_file(name, tmp_path):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(EncodeError):
        tables.write(Visit, {"id": [1, 2.5]}, name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_pandas_and_duckdb_read_the_parquet_and_write_what_is_read_back():
    tables.write(Visit, TABLE, "a.parquet")
    assert tables.read(Visit, "a.parquet").read_all() == TABLE
    frame = pd.read_parquet("a.parquet")
    assert frame["id"].tolist() == [1, 2, 3] and frame["pages"][0].tolist() == ["a", "b"]
    assert frame["at"][0] == pd.Timestamp("1970-01-02", tz="UTC")
    query = """select id, len(pages), counts['a'], epoch("at"), "left" is null from 'a.parquet'"""
    assert duckdb.sql(query).fetchall()[:2] == [(1, 2, 2, 86_400, False), (2, 0, None, None, True)]
    tables.write(Visit, duckdb.sql("select * from 'a.parquet' where id != 2"), "b.tfrecord")
    assert list(read_stream(Visit, "b.tfrecord")) == [VISITS[0], VISITS[2]]


def test_progress_is_shown_on_a_terminal_and_only_there(monkeypatch):
    for name in ("a.tfrecord", "b.tfrecord"):
        tables.write(Visit, {"pages": [["x" * 2**18]]}, name)
    bar = tqdm.tqdm
    monkeypatch.setattr(tqdm, "tqdm", lambda *args, **options: bar(*args, **options | {"delay": 0}))
    for is_terminal in (True, False):
        monkeypatch.setattr(sys, "stderr", io.StringIO())
        sys.stderr.isatty = is_terminal.__bool__
        tables.read(Visit, "*.tfrecord").read_all()
        assert (
            ("file/s" in sys.stderr.getvalue()) == ("B/s" in sys.stderr.getvalue()) == is_terminal
        )


@pytest.mark.parametrize("missing", ["numpy", "pyarrow"])
@pytest.mark.parametrize(
    "use", ["from pywire import tables", "from pywire.tensorflow import read_examples"]
)
def test_a_missing_extra_is_named(missing, use):
    program = f"import sys; sys.modules[{missing!r}] = None; {use}"
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert error.endswith(f"{missing} is missing; install the extra pywire-protobuf[tables]\n")


def test_an_index_that_pandas_stored_as_a_range_is_a_column(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 2)
    path = tmp_path / "rows.parquet"
    pd.DataFrame({"pages": [[], [], []]}, pd.RangeIndex(10, 16, 2, name="id")).to_parquet(path)
    assert tables.read(Visit, path).read_all()["id"].to_pylist() == [10, 12, 14]


def test_records_may_be_a_dictionary_column():
    records = pa.chunked_array([pa.array([b"\x08\x01"] * 2).dictionary_encode()])
    assert tables.decode(Visit, records)["id"].to_pylist() == [1, 1]
