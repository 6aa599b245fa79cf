import hashlib
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from pywire import encode
from pywire.files.framing.crc import masked_crc
from pywire.schemas.tensorflow import (
    BundleEntryProto,
    DataType,
    TensorSliceProto,
    TrackableObjectGraph,
    VariantTensorDataProto,
)
from pywire.tensorflow import (
    CheckpointError,
    TensorError,
    load_checkpoint,
    load_variables,
    to_shape,
)
from pywire.tensorflow.checkpoints.slices import slice_key
from tests.checkpoint_writer import MAGIC, block, index_of, table, write_checkpoint
from tests.samples import ROOT, golden

NUMBERS = [
    "bool",
    "int8",
    "uint16",
    "int32",
    "uint64",
    "float16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]
ARRAYS = {
    **{name: np.arange(6).reshape(2, 3).astype(name) for name in NUMBERS},
    "größe": np.array([1.5, -2], ml_dtypes.bfloat16),
    "float8": np.array([0.5], ml_dtypes.float8_e5m2),
    "quantized": np.array([(200,)], [("quint8", "u1")]),
    "scalar": np.array(7),
    "empty": np.zeros((0, 4), "float32"),
    "words": np.array([[b"", b"a\0"], [b"\xff", b"x" * 300]], object),
    "no words": np.array([], object),
}
W = {"w": np.array([1.5, 2.5], "float32")}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plain(arrays):
    return {key: (array.dtype, array.shape, array.tolist()) for key, array in arrays.items()}


def answer(array):
    name, data = array.dtype.name, array.tobytes()
    if name == "object":
        name, data = "string", b"".join(struct.pack("<Q", len(s)) + s for s in array.flat)
    return [name, list(array.shape), hashlib.sha256(data).hexdigest()[:16]]


def test_every_tensor_that_tensorflow_wrote_is_read_exactly(shared):
    for row in golden(shared, "checkpoints/answers.jsonl"):
        checkpoint = load_checkpoint(shared / "golden/checkpoints" / row["checkpoint"])
        assert {key: answer(array) for key, array in checkpoint.items()} == row["tensors"]
    many = load_checkpoint(shared / "golden/checkpoints/many/ckpt")
    assert sorted(map(int, many.values())) == list(range(1400))


@pytest.mark.parametrize(("shards", "order"), [(1, "<"), (3, "<"), (1, ">")])
def test_every_kind_of_tensor_is_read_from_any_shard_in_either_byte_order(shards, order):
    write_checkpoint("c", ARRAYS, shards, order=order)
    assert plain(load_checkpoint("c")) == plain(ARRAYS)


@pytest.mark.parametrize(
    "parts",
    [
        [np.s_[0:1, :, :], np.s_[1:3, :, :]],
        [np.s_[:, 130:200, :], np.s_[:, 0:130, :]],
        [np.s_[:, :, 0:1], np.s_[0:2, :, 1:2], np.s_[2:3, 0:70, 1:2], np.s_[2:3, 70:200, 1:2]],
    ],
)
def test_a_partitioned_variable_is_put_together(parts):
    cube = np.arange(1200).reshape(3, 200, 2)
    arrays = {"cube": cube, "words": cube.astype(bytes).astype(object)}
    write_checkpoint("c", arrays, shards=2, slices=dict.fromkeys(arrays, parts))
    assert plain(load_checkpoint("c")) == plain(arrays)


def test_the_key_of_a_slice_escapes_its_name_and_orders_its_numbers():
    part = TensorSliceProto(extent=[TensorSliceProto.Extent(start=9000, length=130)])
    assert slice_key(b"\0\xff", part).hex() == "00" + "00ffff00" + "0001" + "0101" + "e02328c082"


@pytest.mark.parametrize(
    ("parts", "fault"),
    [([np.s_[0:3,]], "4 values in all, found 3"), ([np.s_[0:2,], np.s_[1:3,]], "leave a gap")],
)
def test_slices_must_cover_the_variable(parts, fault):
    write_checkpoint("c", {"v": np.arange(4)}, slices={"v": parts})
    with pytest.raises(CheckpointError, match=fault):
        load_checkpoint("c")["v"]


def test_listing_needs_no_shard_and_a_tensor_only_its_own():
    write_checkpoint("c", {"a": [1], "b": [[2.0, 3.0]]}, shards=2)
    Path("c.data-00001-of-00002").unlink()
    checkpoint = load_checkpoint("c")
    assert list(checkpoint) == ["a", "b"] and "b" in checkpoint and "c" not in checkpoint
    assert (checkpoint.dtype("b"), checkpoint.shape("b")) == (DataType.DT_DOUBLE, (1, 2))
    assert checkpoint["a"] == [1] and checkpoint.get("c") is None
    with pytest.raises(CheckpointError, match=r'c.data-00001-of-00002: \["b"\]: .* is missing'):
        checkpoint["b"]


@pytest.mark.parametrize("name", ["c.index", "c.data-00000-of-00001"])
def test_no_cut_and_no_changed_byte_gives_a_wrong_value(name):
    arrays = {**W, "s": np.array([b"ab", b"c"], object)}
    write_checkpoint("c", arrays)
    whole = Path(name).read_bytes()
    faults = []
    for at in range(len(whole)):
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            Path(name).write_bytes(data)
            try:
                assert plain(load_checkpoint("c")) == plain(arrays)  # Padding means nothing.
                assert name == "c.index" and len(data) == len(whole)
            except CheckpointError as error:
                faults.append(str(error))
    assert all(any(word in fault for fault in faults) for word in ("cut short", "checksum"))


def entry(dtype=DataType.DT_FLOAT, shape=(), **fields):
    return index_of({b"w": BundleEntryProto(dtype=dtype, shape=to_shape(shape), **fields)})


@pytest.mark.parametrize(
    ("index", "fault"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (table([block([(b"a", b"")])]), "expected a header"),
        (table([block([(b"", b""), (b"b", b""), (b"a", b"")])]), "rising order"),
        (table([block([(b"", b"")])], compression=b"\1"), "no compression"),
        (table([block([(b"", b"\x1a\2\x10\2")])]), "reader of version 2"),
        (table([block([(b"k" * 9999 + b"%03d" % n, b"") for n in range(999)])]), "fits its block"),
        (entry(shape=[2**40], size=4), "expected 4398046511104 bytes"),
        (entry(shape=[2**40], size=2**42), "cut short"),
        (entry(DataType.DT_STRING, [2**40], size=8), "expected .* varint"),
        (entry(size=4, offset=-1), "an offset from 0 up"),
        (entry(size=4, shard_id=1), "one of 1 shards"),
        (entry(dtype=99), "DataType"),
        (entry(shape=[2], slices=[TensorSliceProto()]), "within the shape"),
        (entry(slices=[TensorSliceProto()]), "no entry that fits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_index_is_refused_before_anything_large_is_made(index, fault):
    write_checkpoint("c", W)
    Path("c.index").write_bytes(index)
    with pytest.raises(CheckpointError, match=fault):
        dict(load_checkpoint("c"))


@pytest.mark.parametrize(
    "path", ["run/c", "run/c.index", "run/c.meta", "run/c.data-00000-of-00001", "run"]
)
def test_any_name_of_a_checkpoint_finds_it(path):
    write_checkpoint("run/c", W)
    assert plain(load_checkpoint(path)) == plain(W)
    for file in list(Path("run").iterdir()):
        file.rename(file.with_name(file.name.upper()))
    assert plain(load_checkpoint(path)) == plain(W)


@pytest.mark.parametrize(
    "latest", ["c-2", "/gone/c-2", r"C:\\runs\\c-2", "old/c-2", "{}/other/c-2"]
)
def test_a_training_folder_gives_its_own_latest_checkpoint(latest, tmp_path):
    for prefix, step in (("run/c-2", 2), ("run/c-10", 10), ("other/c-2", -1)):
        write_checkpoint(prefix, {"step": step})
    text = f'model_checkpoint_path: "{latest.format(tmp_path)}"\r\n'
    Path("run/checkpoint").write_text(text, encoding="utf-8-sig")
    assert load_checkpoint("run")["step"] == load_checkpoint("run/checkpoint")["step"] == 2


def test_what_is_no_checkpoint_is_named():
    for prefix in ("two/a", "two/b", "stale/a"):
        write_checkpoint(prefix, W)
    Path("stale/checkpoint").write_text('model_checkpoint_path: "b"')
    shutil.copy("two/a.index", "old.ckpt")
    Path("saved_model.pb").touch()
    Path("blank").mkdir()
    Path("blank/checkpoint").touch()
    for path, fault in {
        "blank": "does not name a checkpoint",
        "two": "2 checkpoints",
        "stale": "'b', is missing",
        "old.ckpt": "before TensorFlow 0.12",
        ".": "no variables/variables.index",
    }.items():
        with pytest.raises(CheckpointError, match=fault):
            load_checkpoint(path)
    with pytest.raises(FileNotFoundError):
        load_checkpoint("absent")


def test_a_variant_is_named_and_the_rest_is_read(cli):
    state = encode(VariantTensorDataProto(type_name="Iterator"))
    summed = struct.pack("<Q", len(state)) + state
    data = bytes([len(state)]) + state + masked_crc(summed)
    Path("c.data-00000-of-00001").write_bytes(data + b"\1")
    crcs = [int.from_bytes(masked_crc(each), "little") for each in (summed + data[-4:], b"\1")]
    entries = {
        b"it": BundleEntryProto(dtype=DataType.DT_VARIANT, size=len(data), crc32c=crcs[0]),
        b"on": BundleEntryProto(dtype=DataType.DT_BOOL, offset=len(data), size=1, crc32c=crcs[1]),
    }
    Path("c.index").write_bytes(index_of(entries))
    assert load_checkpoint("c").tensor("it").variant_val[0].type_name == "Iterator"
    with pytest.raises(TensorError, match=r'\["it"\]: .* variant'):
        load_checkpoint("c")["it"]
    assert dict(load_variables("c")) == {"on": True}
    result = cli("tf", "variables", "c", "out.npz")
    assert result.status == 0 and "cannot store it" in result.err and "1 of 2" in result.err


def test_variables_that_share_a_name_or_have_none_are_all_kept():
    Object = TrackableObjectGraph.TrackableObject
    names = {"a": "v", "b": "v", "c": "", "d": "v@a", "e": "net/w", "f": "g"}
    attributes = [Object.SerializedTensor(checkpoint_key=k, full_name=n) for k, n in names.items()]
    objects = encode(TrackableObjectGraph(nodes=[Object(attributes=attributes)]))
    arrays = {key: ord(key) for key in "abcdefg"}
    write_checkpoint("c", {**arrays, "_CHECKPOINTABLE_OBJECT_GRAPH": np.array(objects, object)})
    keys = {name: chr(value) for name, value in load_variables("c").items()}
    assert keys == {
        "v@a_": "a",
        "v@b": "b",
        "c": "c",
        "v@a": "d",
        "net/w": "e",
        "g@f": "f",
        "g": "g",
    }


def test_a_saved_model_gives_its_variables_by_name():
    for path in ("examples/saved/1", "examples/saved/1/saved_model.pb"):
        found = {name: array.tolist() for name, array in load_variables(ROOT / path).items()}
        assert found == {"dense/kernel": [[0.5], [-2]], "dense/bias": [1], "step": 7}


def test_listing_checking_and_comparing_need_no_numpy():
    program = """if True:
        import sys
        from pywire.cli.main import main
        sys.modules["numpy"] = None
        commands = "tf variables 1", "tf summary 1", "tf check 1", "diff 1 2"
        assert [main(words.split()) for words in commands] == [0, 0, 0, 1]"""
    result = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{program}"],
        cwd=ROOT / "examples/saved",
        capture_output=True,
    )
    assert result.returncode == 0 and b"difference 0.25" in result.stdout, result.stderr


@pytest.mark.parametrize(
    ("file", "latest", "path"),
    [
        ("old.ckpt", "old.ckpt", "run"),
        ("old.ckpt", "/elsewhere/old.ckpt", "run/checkpoint"),
        ("old.ckpt", None, "run"),
        ("old.ckpt", None, "run/old.ckpt.meta"),
        ("old.ckpt-00000-of-00001", "old.ckpt-?????-of-00001", "run"),
        ("old.ckpt-00000-of-00001", None, "run/old.ckpt"),
    ],
)
def test_a_single_file_checkpoint_is_called_that_however_it_is_named(cli, file, latest, path):
    Path("run").mkdir()
    Path("run", file).write_bytes(bytes(40) + MAGIC)
    Path("run/old.ckpt.meta").touch()
    if latest:
        Path("run/checkpoint").write_text(f'model_checkpoint_path: "{latest}"')
    result = cli("tf", "variables", path)
    assert result.status == 2 and "single-file checkpoint" in result.err


def test_a_real_single_file_checkpoint_is_called_that(cli, shared):
    assert "single-file" in cli("tf", "variables", shared / "golden/models/single_file").err
