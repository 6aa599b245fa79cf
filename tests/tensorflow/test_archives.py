"""`tf variables`, and the `.npz` files that it and `tf constants` write."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from pywire import dump
from pywire.schemas.tensorflow import DataType, GraphDef, TensorProto
from pywire.tensorflow import to_shape
from tests.checkpoint_writer import write_checkpoint
from tests.samples import ROOT, node

NAMES = ["../../up", "/abs/x", "_abs/x", "a\\..\\b", "C:/d", "w", "w.npy", "w.npy.npy", "a/../../b"]


def saved(command, arrays):
    if command == "variables":
        return ["tf", command, write_checkpoint("c", arrays)]
    dump(GraphDef(node=[node(k, "Const", value=np.array(v)) for k, v in arrays.items()]), "c.pb")
    return ["tf", command, "c.pb"]


def unpacked(path):
    with np.load(path, allow_pickle=False) as archive:
        return {key: archive[key].tolist() for key in archive.files}


def test_variables_are_listed_or_saved(cli):
    model = ROOT / "examples/saved/1"
    assert [line.split() for line in cli("tf", "variables", model).out.splitlines()] == [
        ["dense/bias", "float32", "[1]"],
        ["dense/kernel", "float32", "[2,1]"],
        ["step", "int32", "[]"],
    ]
    assert cli("tf", "variables", model, "w.npz").status == 0
    assert unpacked("w.npz") == {"dense/bias": [1], "dense/kernel": [[0.5], [-2]], "step": 7}


@pytest.mark.parametrize("command", ["constants", "variables"])
def test_no_member_leaves_the_folder_and_each_key_has_its_own_value(cli, command):
    result = cli(*saved(command, {name: n for n, name in enumerate(NAMES)}), "out.npz")
    assert unpacked("out.npz") == {
        **{"_/_/up": 0, "_abs/x_1": 1, "_abs/x": 2, "a_.._b": 3, "C_/d": 4},
        **{"w": 5, "w.npy_1": 6, "w.npy.npy": 7, "a/_/_/b": 8},
    }
    assert "../../up is stored as _/_/up" in result.err
    with zipfile.ZipFile("out.npz") as archive:
        assert all(Path(name).resolve().is_relative_to(Path.cwd()) for name in archive.namelist())


def test_constants_of_one_name_are_all_kept(cli):
    dump(GraphDef(node=[node("w", "Const", value=np.array(n)) for n in range(3)]), "c.pb")
    cli("tf", "constants", "c.pb", "out.npz")
    assert unpacked("out.npz") == {"w": 0, "w_1": 1, "w_2": 2}


def test_the_limit_is_for_all_constants_together(cli):
    hollow = TensorProto(dtype=DataType.DT_UINT8, tensor_shape=to_shape([10**4]), int_val=[1])
    dump(GraphDef(node=[node(f"c{n}", "Const", value=hollow) for n in range(20)]), "c.pb")
    result = cli("tf", "constants", "c.pb", "out.npz", "--max-size", 10**4)
    assert result.status == 2 and "in all" in result.err and not Path("out.npz").exists()
    assert cli("tf", "constants", "c.pb", "out.npz", "--max-size", 2 * 10**5).status == 0


def test_the_limit_is_for_all_variables_together(cli):
    words = *saved("variables", {"a": np.zeros(10), "b": np.zeros(10)}), "out.npz", "--max-size"
    assert cli(*words, 159).status == 2 and not Path("out.npz").exists()
    assert cli(*words, 160).status == 0


def test_damage_stops_the_command_and_leaves_no_archive(cli):
    words = saved("variables", {"a": 1, "b": 2})
    Path("c.data-00000-of-00001").write_bytes(bytes([1, *[0] * 15]))
    result = cli(*words, "out.npz")
    assert result.status == 2 and "checksum" in result.err and not Path("out.npz").exists()


@pytest.mark.parametrize("command", ["constants", "variables", "prune --outputs NoOp"])
def test_no_file_of_a_model_is_overwritten(cli, command):
    shutil.copytree(ROOT / "examples/saved/1", "m")
    for path in filter(Path.is_file, Path("m").rglob("*")):
        name, *options = command.split()
        result = cli("tf", name, "m", path, *options)
        assert result.status == 2 and "overwrite" in result.err
