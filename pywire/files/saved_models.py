"""Keeping the folder of a SavedModel consistent when its message is written.

A SavedModel is a TensorFlow model that is stored as a folder:

    saved_model.pb    the message
    variables/        the values of its variables
    assets/           files that it reads, such as vocabularies
    fingerprint.pb    hashes that identify the model; TensorFlow also loads a model without them

TensorFlow's schemas are slow to import, so they are imported only once a model is being written.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pywire
from pywire.errors import EncodeError, PywireError, printable
from pywire.files.paths import MODEL_FILES, PathOrFile, model_folder
from pywire.model.message import Message

if TYPE_CHECKING:
    from pywire.schemas.tensorflow import MetaGraphDef, SavedModel

VARIABLE_OPS = frozenset(["Variable", "VariableV2", "VarHandleOp"])


def restores_variables(meta: MetaGraphDef) -> bool:
    """Whether loading a SavedModel with this graph reads variables from a checkpoint."""
    if meta.object_graph_def:
        return any(each.variable for each in meta.object_graph_def.nodes)
    nodes = meta.graph_def.node if meta.graph_def else []
    return bool(meta.saver_def) and any(node.op in VARIABLE_OPS for node in nodes)


def refuse_incomplete_folder(message: Message, target: PathOrFile) -> None:
    """Raise if `target` is a folder that lacks the variables or the assets of a SavedModel.

    If the model already in the folder needs the same missing files, they are not reported,
    because overwriting that model breaks nothing that worked before.
    """
    path = model_folder(target)
    if path is None:
        return
    from pywire.schemas.tensorflow import SavedModel

    if not isinstance(message, SavedModel):  # Its class was loaded from a `.proto` file.
        message = pywire.decode(SavedModel, pywire.encode(message, partial=True))
    folder = str(path)
    missing = _missing_folders(message, folder)
    old_model = _model_in(folder) if missing else None
    if old_model:
        missing -= _missing_folders(old_model, folder)
    if missing:
        parts = " and ".join(f"{part}/" for part in sorted(missing))
        alone = printable(os.path.join(folder, MODEL_FILES["binary"]))
        raise EncodeError(
            f"the model would not load from {printable(folder)}: copy {parts} there from the "
            f"model's own folder first, or name the file {alone} to write the message alone"
        )


@contextmanager
def removing_stale_fingerprint(target: PathOrFile) -> Iterator[None]:
    """If the block changes a SavedModel by writing `target`, remove that model's fingerprint.

    The fingerprint stays if only the bytes change and not the message, as when a map is reordered.
    """
    before = {
        fingerprint: _encoded_model(folder)
        for folder in _folders_of_model_file(target)
        for fingerprint in _paths_named(folder, "fingerprint.pb")
    }
    yield
    for fingerprint, content in before.items():
        if content is None or content != _encoded_model(os.path.dirname(fingerprint)):
            os.remove(fingerprint)


def _folders_of_model_file(target: PathOrFile) -> set[str]:
    """Return the folders whose `saved_model.pb` or `saved_model.pbtxt` is `target`.

    If `target` is a link, that can be both the folder of the link and the folder that it leads to.
    """
    if not isinstance(target, (str, os.PathLike)):
        return set()
    path = os.fsdecode(target)
    places = map(os.path.split, (path, os.path.realpath(path)))
    return {
        os.path.realpath(folder) for folder, name in places if name.lower() in MODEL_FILES.values()
    }


def _missing_folders(model: SavedModel, folder: str) -> set[str]:
    """Return which of `variables` and `assets` the model needs but `folder` lacks."""
    has_index = any(
        _paths_named(each, "variables.index") for each in _paths_named(folder, "variables")
    )
    missing = set()
    for meta in model.meta_graphs:
        if restores_variables(meta) and not has_index:
            missing.add("variables")
        has_assets = meta.asset_file_def or "saved_model_assets" in meta.collection_def
        if has_assets and not _paths_named(folder, "assets"):
            missing.add("assets")
    return missing


def _encoded_model(folder: str) -> bytes | None:
    """Return the model in a folder, encoded so that equal models have equal bytes."""
    model = _model_in(folder)
    return None if model is None else pywire.encode(model, deterministic=True)


def _model_in(folder: str) -> SavedModel | None:
    """The model that a folder holds now, or `None` if no model can be read from the folder."""
    from pywire.schemas.tensorflow import SavedModel

    try:
        return pywire.load(SavedModel, folder, force=True)
    except (PywireError, OSError):
        return None


def _paths_named(folder: str, name: str) -> list[str]:
    """The paths in a folder that have this name, in any letter case."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, each) for each in names if each.lower() == name]
