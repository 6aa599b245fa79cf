"""`diff_models`, and the comparisons of models and of checkpoints that `pywire diff` also uses."""

from __future__ import annotations

from pathlib import Path
from typing import TypeAlias

from pywire import decode, encode, load
from pywire.compare.changes import Change
from pywire.compare.report import Comparison, count_line
from pywire.compare.sides import read_sides, refuse_hidden_difference
from pywire.errors import PywireError, shown
from pywire.files.options import ReadOptions
from pywire.files.paths import MODEL_FILES, PathOrFile, model_folder
from pywire.model.message import Message
from pywire.schemas.tensorflow import GraphDef, MetaGraphDef, SavedModel
from pywire.tensorflow.changes.comparison import ONLY_NAMES, ModelChanges, graphs_in
from pywire.tensorflow.changes.folders import layout_changes, name_changes, variable_changes
from pywire.tensorflow.changes.paths import as_path, index_beside, names_checkpoint
from pywire.tensorflow.changes.variable_pairs import pair_variables, stored_variables
from pywire.tensorflow.checkpoints.reader import Checkpoint, load_checkpoint
from pywire.tensorflow.checkpoints.variables import checkpoint_of, needs_checkpoint
from pywire.tensorflow.graphs.model_folder import find_in_any_case
from pywire.wire import MAX_DEPTH

Model: TypeAlias = PathOrFile | Message | Checkpoint

_MODEL_CLASSES = (GraphDef, MetaGraphDef, SavedModel)


def diff_models(old: Model, new: Model) -> list[Change]:
    """Return the changes between two models or checkpoints, as `pywire diff --json` lists them.

    A model is a GraphDef, a MetaGraphDef or a SavedModel: a message, a file or a folder. Variables
    are compared for two SavedModel folders, and for two `.meta` files with checkpoints beside them.
    A checkpoint is a prefix, an `.index` file, a training folder or a `Checkpoint`.

    Messages that are passed in are not changed.
    """
    if any(isinstance(each, Checkpoint) or names_checkpoint(each) for each in (old, new)):
        return compare_checkpoints(old, new).changes
    try:
        return _read_and_compare(old, new)
    except PywireError as error:
        error.advice = []  # Drop hints to pass an option, since `diff_models` takes no options.
        raise


def _read_and_compare(old: Model, new: Model) -> list[Change]:
    if isinstance(old, Message) or isinstance(new, Message):
        cls = _model_class(type(old) if isinstance(old, Message) else type(new))
        return compare_models(_own_copy(old, cls), _own_copy(new, cls), old, new).changes
    assert not isinstance(old, Checkpoint) and not isinstance(new, Checkpoint)
    before, after = read_sides(old, new, None, ReadOptions())
    if before.is_stream or after.is_stream:
        raise PywireError("expected a model, found a stream of records")
    _model_class(before.cls)
    changes = compare_models(before.messages[0], after.messages[0], old, new).changes
    if not changes:
        refuse_hidden_difference(before, after, True, MAX_DEPTH)
    return changes


def _model_class(cls: type) -> type[Message]:
    if not issubclass(cls, _MODEL_CLASSES):
        raise PywireError(f"expected a GraphDef, MetaGraphDef or SavedModel, found {cls.__name__}")
    return cls


def _own_copy(model: Model, cls: type[Message]) -> Message:
    """Return the model as a new message, which the comparison is free to edit."""
    if isinstance(model, cls):
        return decode(cls, encode(model))
    if isinstance(model, (Message, Checkpoint)):
        found = f"{cls.__name__} and {type(model).__name__}"
        raise PywireError(f"expected two models of one class, found {found}")
    return load(cls, model)


def compare_models(
    old: Message, new: Message, old_source: Model, new_source: Model, max_depth: int = MAX_DEPTH
) -> Comparison:
    """Compare two models of the same class, and their variables and assets. Edits both messages.

    `old_source` and `new_source` are where the models were read from.
    """
    old_folder, new_folder = _folder(old_source), _folder(new_source)
    old_index, new_index = index_beside(old_source), index_beside(new_source)
    folders, checkpoints, left_out = None, None, ""
    if old_folder and new_folder:
        folders = old_folder, new_folder
        checkpoints = (
            checkpoint_of(graphs_in(old), old_folder),
            checkpoint_of(graphs_in(new), new_folder),
        )
    elif old_index and new_index:
        checkpoints = load_checkpoint(old_index), load_checkpoint(new_index)
    elif isinstance(old, SavedModel):
        left_out = (
            "variables and assets are not compared; for that, name the folders of both models"
        )
    elif old_index or new_index or any(map(needs_checkpoint, graphs_in(old) + graphs_in(new))):
        left_out = "variables are not compared; for that, each PREFIX.meta needs its PREFIX.index"
    found = ModelChanges(old, new, checkpoints, folders, max_depth)
    return Comparison(found.changes, found.abridged(), found.count_lines(), left_out)


def _folder(source: Model) -> Path | None:
    path = as_path(source)
    return model_folder(path) if path else None


def compare_checkpoints(old: Model, new: Model) -> Comparison:
    """Compare the variables of two checkpoints. For a SavedModel, its checkpoint is used."""
    before, after = _checkpoint(old), _checkpoint(new)
    pairs = pair_variables(stored_variables(before), stored_variables(after))
    variables = list(variable_changes(before, after, pairs))
    names = list(name_changes("variable names", pairs))
    changes = [*variables, *names, *layout_changes(before, after, pairs)]
    counts = [count_line("variables", (change.kind for change in variables))]
    if changes == names:
        counts = [ONLY_NAMES]
    left_out = ""
    if _has_graph_file(before) or _has_graph_file(after):
        left_out = "only variables are compared; for the graphs too, name two .meta files or two "
        left_out += "SavedModel folders"
    return Comparison(changes, changes, counts, left_out)


def _checkpoint(source: Model) -> Checkpoint:
    if isinstance(source, Checkpoint):
        return source
    if path := as_path(source):
        return load_checkpoint(path)
    raise PywireError(f"expected the path of a second checkpoint, found {shown(source)}")


def _has_graph_file(checkpoint: Checkpoint) -> bool:
    """Return whether a checkpoint has a `.meta` file beside it, or is part of a SavedModel."""
    index = checkpoint.index
    paths = [index.with_suffix(".meta")]
    if index.name.lower() == "variables.index":
        paths += [index.parent.parent / name for name in MODEL_FILES.values()]
    return any(map(find_in_any_case, paths))
