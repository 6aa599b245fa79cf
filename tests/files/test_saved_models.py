"""Writing a SavedModel into a folder, whose other files must still suit it."""

import os
import shutil
from pathlib import Path

import pytest

from pywire import EncodeError, convert, dump, encode, load
from pywire.schemas.tensorflow import SavedModel
from tests.tensorflow.models import SAVED, copied, session_model


@pytest.fixture
def model(tmp_path, monkeypatch):
    """The message of the folder `m`, which has a fingerprint. The folder `new` is empty."""
    monkeypatch.chdir(tmp_path)
    copied("m")
    Path("m/fingerprint.pb").write_bytes(b"\x08\x01")
    os.mkdir("new")
    return load(SavedModel, "m")


def by_convert(model, target):
    dump(model, "edited.pbtxt")
    convert("edited.pbtxt", target, SavedModel)


@pytest.mark.parametrize("write", [dump, by_convert])
@pytest.mark.parametrize("target", ["m", "m/saved_model.pb"])
def test_the_fingerprint_goes_only_when_the_content_changes(model, write, target):
    meta = model.meta_graphs[0]
    meta.signature_def = dict(reversed(meta.signature_def.items()))
    write(model, target)
    assert os.path.exists("m/fingerprint.pb")
    meta.meta_info_def.tags.append("gpu")
    write(model, target)
    assert sorted(os.listdir("m")) == ["saved_model.pb", "variables"]
    assert load(SavedModel, "m") == model


def test_the_fingerprint_stays_if_the_model_that_loads_is_as_it_was(model):
    model.meta_graphs[0].meta_info_def.tags.append("gpu")
    dump(model, "m/other.pb")
    dump(model, "m/saved_model.pbtxt")  # TensorFlow prefers the binary file.
    model.saved_model_schema_version = "not a number"
    with pytest.raises(EncodeError):
        dump(model, "m")
    assert os.path.exists("m/fingerprint.pb")


def test_a_write_through_a_link_removes_the_fingerprint_of_the_model_behind_it(model):
    os.rename("m/fingerprint.pb", "m/Fingerprint.PB")
    os.symlink("m/saved_model.pb", "link.pb")
    model.saved_model_schema_version = 2
    dump(model, "link.pb")
    assert not os.path.exists("m/Fingerprint.PB")


@pytest.mark.parametrize("write", [dump, by_convert])
def test_a_folder_must_have_the_variables_first(model, write):
    os.mkdir("new/variables")
    with pytest.raises(EncodeError, match="copy variables/ there"):
        write(model, "new")
    assert os.listdir("new") == ["variables"]
    shutil.copytree(SAVED / "1/variables", "new/variables", dirs_exist_ok=True)
    write(model, "new")
    assert load(SavedModel, "new") == model


def test_the_command_names_all_that_must_be_copied(model, cli):
    dump(SavedModel(meta_graphs=[session_model()]), "old.pb")
    result = cli("convert", "old.pb", "new")
    assert result.status == 2 and "copy assets/ and variables/" in result.err
    assert os.listdir("new") == []


def test_a_message_that_was_put_in_a_folder_alone_can_be_edited_there(model):
    dump(model, "new/saved_model.pb")
    model.saved_model_schema_version = 2
    dump(model, "new")
    assert Path("new/saved_model.pb").read_bytes() == encode(model)


@pytest.mark.parametrize("write", [dump, by_convert])
@pytest.mark.parametrize("target", ["missing/", "m/saved_model.pb/"])
def test_a_folder_that_does_not_exist_is_refused_and_not_created(model, write, target):
    with pytest.raises(EncodeError, match=f"cannot write to {target}: there is no such folder"):
        write(model, target)
    assert not os.path.isdir(target)
