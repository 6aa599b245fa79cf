"""`diff` and `diff_models` on each kind of path: checkpoints, `.meta` files and linked folders."""

import copy
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from pywire import PywireError, dump, load
from pywire.compare.report import changes_to_json
from pywire.schemas.tensorflow import GraphDef, NodeDef, SavedModel
from pywire.tensorflow import diff_models, load_checkpoint
from pywire.tensorflow.graphs.model_folder import write_model
from tests.checkpoint_writer import write_checkpoint
from tests.samples import small_graph
from tests.tensorflow.layered_models import export
from tests.tensorflow.models import SAVED, copied, session_model

W_CHANGED = '~ variables["w"]: float32 [2], largest difference 1'


@pytest.fixture(autouse=True)
def sessions(tmp_path, monkeypatch):
    """Two training folders with one graph, and other values of `w`."""
    monkeypatch.chdir(tmp_path)
    for folder, value in (("old", 1), ("new", 2)):
        write_checkpoint(f"{folder}/model", {"w": np.full(2, value, "float32"), "v": [0.5]})
        dump(session_model(), f"{folder}/model.meta")
        Path(folder, "checkpoint").write_text('model_checkpoint_path: "model"')


ENDS = ["", "/model", "/model.index", "/model.data-00000-of-00001", "/model.meta"]


@pytest.mark.parametrize("end", ENDS)
def test_any_name_of_two_checkpoints_gives_the_variables_that_changed(cli, end):
    result = cli("diff", f"old{end}", f"new{end}")
    assert result.status == 1 and result.out.splitlines()[:2] == [W_CHANGED, ""]
    assert result.out.endswith("variables: 0 added, 0 removed, 1 changed\n")
    assert ("only variables are compared" in result.err) == (end != "/model.meta")
    assert cli("diff", f"old{end}", f"old{end}")[:2] == (0, b"")


@pytest.mark.parametrize("end", ENDS)
def test_the_sessions_that_tensorflow_saved_differ_in_w(cli, shared, end):
    old, new = (f"{shared}/golden/models/session_{letter}{end}" for letter in "ab")
    assert cli("diff", old, new).out.splitlines()[:2] == [W_CHANGED, ""]


def test_the_letter_case_of_a_checkpoint_does_not_matter(cli):
    for path in Path("new").glob("model.*"):
        path.rename(path.with_name(path.name.upper()))
    assert cli("diff", "old/model.meta", "new/MODEL.META").out.startswith(W_CHANGED)
    assert cli("diff", "old/model.index", "new/MODEL.INDEX").out.startswith(W_CHANGED)


def test_a_meta_file_without_its_checkpoint_is_compared_with_a_word_on_that(cli):
    os.remove("new/model.index")
    result = cli("diff", "old/model.meta", "new/model.meta")
    assert result[:2] == (0, b"") and "variables are not compared" in result.err


def test_variables_of_sessions_that_share_no_key_are_added_and_removed(cli):
    write_checkpoint("a", {"dense/w": [1.0]})
    write_checkpoint("b", {"dense_1/w": [1.0], "x": [2.0]})
    assert [change.kind for change in diff_models("a", "b")] == ["removed", "added", "added"]


def test_checkpoints_of_renumbered_layers_are_paired_by_key(cli):
    old, new = (f"{folder}/variables/variables" for folder in (export("a"), export("b", first=1)))
    assert cli("diff", old, new).out.endswith("\n\nonly names differ\n")
    result = cli("diff", "a", new)
    assert result.out.endswith("only names differ\n") and "only variables" in result.err


def test_a_damaged_or_missing_checkpoint_is_an_error(cli):
    assert cli("diff", "old/model", "absent").status == 2
    shard = Path("new/model.data-00000-of-00001")
    shard.write_bytes(b"\1" + shard.read_bytes()[1:])
    assert cli("diff", "new", "new").status == 2
    assert cli("diff", "new/model.meta", "new/model.meta").status == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("old", "new/model.index"),
        ("old/model.meta", "new/model.meta"),
        (SAVED / "1", SAVED / "2"),
        ("three", "four"),
        ("three/saved_model.pb", "four/saved_model.pb"),
        ("empty.pb", "graph.pbtxt"),
    ],
)
def test_diff_models_gives_what_the_command_lists(cli, old, new):
    export("three")
    export("four", (1, 2, 4, 3), first=3)
    Path("empty.pb").touch()
    dump(small_graph(), "graph.pbtxt")
    listed = json.loads(cli("diff", old, new, "--json").out)
    assert listed and json.loads(changes_to_json(diff_models(old, new))) == listed


def test_diff_models_takes_messages_and_checkpoints_and_leaves_them_as_they_are():
    folders = export("a"), export("b", (1, 2, 4, 3), first=3)
    models = [load(SavedModel, folder) for folder in folders]
    kept = copy.deepcopy(models)
    expected = diff_models("a/saved_model.pb", "b/saved_model.pb")
    assert diff_models(*models) == diff_models(models[0], "b") == expected
    assert models == kept and expected
    assert diff_models(load_checkpoint("old"), Path("new")) == diff_models("old", "new")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (GraphDef(), SavedModel(), "two models of one class"),
        (NodeDef(), NodeDef(), "found NodeDef"),
        (GraphDef(node=[3]), GraphDef(), "expected"),
        (None, None, "expected a path"),
        (GraphDef(), "old", "expected the path of a second checkpoint"),
    ],
)
def test_diff_models_refuses_what_is_no_pair_of_models(old, new, words):
    with pytest.raises(PywireError, match=words):
        diff_models(old, new)


def with_assets(folder, words, **links):
    Path(copied(folder), "assets/sub").mkdir(parents=True)
    Path(folder, "assets/sub/words").write_text(words)
    for name, target in links.items():
        Path(folder, "assets", name).symlink_to(target)
    return folder


def test_a_cycle_of_links_gets_an_answer(cli):
    links = {"a": ".", "b": ".", "model": "..", "above": "../..", "itself": "itself"}
    first, same, other = (with_assets(n, w, **links) for n, w in zip("123", "xxy", strict=True))
    assert cli("diff", first, same)[:2] == (0, b"")
    assert [change.path for change in diff_models(first, other)] == ["assets/sub/words"]


def test_folders_that_all_link_to_each_other_are_each_read_once():
    for folder in (with_assets("a", "x"), with_assets("b", "y")):
        for here in range(12):
            Path(folder, f"assets/{here}").mkdir()
            for there in range(12):
                Path(folder, f"assets/{here}/{there}").symlink_to(f"../{there}")
    assert len(diff_models("a", "b")) == 1


def test_a_link_that_leads_to_another_folder_is_a_change(cli):
    result = cli("diff", with_assets("a", "x", now="."), with_assets("b", "x", now="sub"))
    assert result.out.startswith("~ assets/now: <a link to assets> -> <a link to assets/sub>\n")


def test_a_copy_of_a_model_keeps_what_its_links_lead_to():
    source = with_assets("a", "x", again=".", other="sub")
    write_model(load(SavedModel, source), Path(source), "b")
    assert diff_models("a", "b") == []
    shutil.rmtree("a")
    assert Path("b/assets/again/other/words").read_text() == "x"
