"""`pywire diff` of two TensorFlow models."""

from __future__ import annotations

import argparse
from collections.abc import Iterable

from pywire.cli.models import model_folder
from pywire.cli.terminal import note
from pywire.compare.changes import Change
from pywire.model.message import Message
from pywire.schemas.tensorflow import SavedModel
from pywire.tensorflow.changes.comparison import ModelChanges


def compare_models(
    old: Message, new: Message, arguments: argparse.Namespace
) -> tuple[list[Change], Iterable[str]]:
    """The changes to print, and the lines that count them."""
    before, after = model_folder(arguments.old), model_folder(arguments.new)
    folders = (before, after) if before and after else None
    if isinstance(old, SavedModel) and not folders:
        note("variables and assets are not compared; for that, name the folders of both models")
    found = ModelChanges(old, new, folders, arguments.max_depth)
    return found.changes if arguments.json else found.abridged(), found.count_lines()
