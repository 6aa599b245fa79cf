"""No command destroys data by accident."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pywire import dump, encode, read_stream, write_stream
from pywire.schemas.tensorflow import MetaGraphDef, NodeDef, SavedModel
from tests.checkpoint_writer import write_checkpoint
from tests.samples import GRAPH_BYTES, small_graph

NODES = [NodeDef(name=name, op="Const") for name in "abc"]
PYWIRE = [sys.executable, "-m", "pywire"]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(cli, *words, stdin=b""):
    before = contents()
    result = cli(*words, stdin=stdin)
    assert result.status == 2 and contents() == before
    return result.err


def saved_model():
    os.mkdir("model")
    dump(SavedModel(meta_graphs=[MetaGraphDef(graph_def=small_graph())]), "model")


def test_an_archive_replaces_only_an_npz(cli):
    for name in ("ckpt-1", "ckpt-2"):
        write_checkpoint(Path(name), {"w": np.ones(2, np.float32)})
        Path(f"{name}.pb").write_bytes(GRAPH_BYTES)
    assert "only an .npz" in refused(cli, "tf", "variables", "ckpt-1.index", "ckpt-2.index")
    assert "only an .npz" in refused(cli, "tf", "constants", "ckpt-1.pb", "ckpt-2.pb")
    assert "this name is binary" in refused(cli, "tf", "constants", "ckpt-1.pb", "new.pb")
    for name in ("w.npz", "w.npz", "weights"):
        assert cli("tf", "variables", "ckpt-1.index", name).status == 0


def test_the_second_shard_of_a_glob_is_no_output(cli):
    for name, nodes in (("train-09", NODES[:1]), ("train-10", NODES[1:])):
        write_stream(nodes, name, "tfrecord")
    for words in ((), ("-t", "NodeDef"), ("--limit", 1), ("--utf8",)):
        assert "-o" in refused(cli, "convert", "train-09", "train-10", *words)
    assert "-o OUTPUT" in refused(cli, "convert", "train-09", "train-10", "train-11")
    assert cli("convert", "train-09", "train-11").status == 0
    assert cli("convert", "train-10", "train-11", "--deterministic").status == 0
    assert cli("convert", "train-09", "-o", "train-10").status == 0
    assert list(read_stream(NodeDef, "train-10")) == NODES[:1]


def test_a_failed_pipeline_empties_no_file(cli):
    Path("e.pb").write_bytes(encode(NODES[0]))
    words = "convert", "-", "e.pb", "-t", "NodeDef"
    for more in ((), ("--framing", "grpc"), ("--from", "hex"), ("--from", "text")):
        assert "pass --from binary" in refused(cli, *words, *more)
    assert "would be emptied" in refused(cli, *words, "--from", "text", stdin=b"\n")
    assert "pass --to binary" in refused(cli, "assemble", "-", "e.pb")
    assert cli("convert", "-", "new.pb", "-t", "NodeDef").status == 0
    assert cli(*words, "--from", "binary").status == 0 and not Path("e.pb").read_bytes()


@pytest.mark.parametrize(
    "command",
    ["convert {} -", "convert {}", "explain {}", "disassemble {}", "diff {} {}", "infer {}"],
)
def test_output_is_not_appended_to_its_input(cli, command):
    write_stream(NODES, "a.tfrecord")
    with open("a.tfrecord", "ab") as file:
        words = [*PYWIRE, *command.replace("{}", "a.tfrecord").split(), "--framing", "tfrecord"]
        result = subprocess.run(words, stdout=file, stderr=subprocess.PIPE, timeout=60)
    assert result.returncode == 2 and b"overwrite the input" in result.stderr
    assert list(read_stream(NodeDef, "a.tfrecord")) == NODES


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("a.proto", 'syntax = "proto3"; message A {}', "schema a.proto --to proto"),
        ("a.txtpb", 'name: "a"', 'set a.txtpb op="b" -t NodeDef -o -'),
    ],
)
def test_schema_and_set_do_not_append_to_their_input(cli, name, text, command):
    Path(name).write_text(text)
    with open(name, "ab") as file:
        words = [*PYWIRE, *command.split()]
        result = subprocess.run(words, stdout=file, stderr=subprocess.PIPE, timeout=60)
    assert result.returncode == 2 and b"overwrite the input" in result.stderr
    assert Path(name).read_text() == text


def test_an_output_is_not_one_of_several_inputs_nor_cut_short_in_place(cli):
    for name in ("a.tfrecord", "all.tfrecord"):
        write_stream(NODES, name)
    assert "overwrite" in refused(cli, "convert", "*.tfrecord", "-o", "all.tfrecord")
    assert "overwrite" in refused(cli, "convert", "a.tfrecord", "a.tfrecord", "--limit", 1)


@pytest.mark.parametrize(
    "text",
    ['name: "a" # why\n', '# record 0\nname: "a"\n# record 1\n# why\nname: "b"\n', "# only\n"],
)
def test_comments_are_deleted_in_place_only_by_force(cli, text):
    Path("c.pbtxt").write_text(text)
    words = "convert", "c.pbtxt", "./c.pbtxt", "-t", "NodeDef"
    assert "--force" in refused(cli, *words)
    assert cli(*words, "--force").status == 0 and "why" not in Path("c.pbtxt").read_text()


@pytest.mark.parametrize("text", ["name:'a # \\' #'", '# record 0\nop:"#"\n# record 1\nop:"b"'])
def test_text_with_no_comment_is_tidied_in_place(cli, text):
    Path("c.pbtxt").write_text(text)
    assert cli("convert", "c.pbtxt", "c.pbtxt", "-t", "NodeDef").status == 0
    assert ': "' in Path("c.pbtxt").read_text()


@pytest.mark.parametrize("name", ["out.pb.gz", "out.json", "out.zip"])
def test_a_pruned_folder_does_not_get_the_name_of_a_file(cli, name):
    saved_model()
    assert "name a new folder" in refused(cli, "tf", "prune", "model", name, "--outputs", "x")
    assert not os.path.exists(name)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_pruning_that_is_ended_leaves_no_hidden_folder(cli):
    saved_model()
    Path("model/keras_metadata.pb").touch()
    program = (
        "import shutil, signal\n"
        "shutil.copyfile = lambda *paths: signal.raise_signal(signal.SIGTERM)\n"
        "import pywire.__main__"
    )
    words = [sys.executable, "-c", program, "tf", "prune", "model", "out", "--outputs", "x"]
    assert subprocess.run(words).returncode == -signal.SIGTERM
    assert os.listdir() == ["model"]


@pytest.mark.parametrize("words", [("--raw",), ("--framing", "grpc")])
def test_a_model_folder_takes_neither_raw_text_nor_a_stream(cli, words):
    saved_model()
    Path("copy.pb").write_bytes(Path("model/saved_model.pb").read_bytes())
    assert "only one SavedModel" in refused(cli, "convert", "copy.pb", "model", *words)


def test_prune_does_not_replace_the_second_model_of_a_glob(cli):
    for name in ("g-1.pb", "g-2.pb"):
        Path(name).write_bytes(GRAPH_BYTES)
    assert "glob" in refused(cli, "tf", "prune", "g-1.pb", "g-2.pb", "--outputs", "x")
