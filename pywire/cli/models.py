"""The MODEL argument that all `tf` commands share."""

from __future__ import annotations

import argparse
from pathlib import Path

from pywire.cli.inputs import Inputs, add_reading_options, blaming
from pywire.cli.terminal import refuse_overwrite
from pywire.model.message import Message
from pywire.tensorflow.graphs.model_folder import model_files
from pywire.tensorflow.graphs.models import graphs_of


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """MODEL, and the options for reading it."""
    parser.add_argument("model", metavar="MODEL", help="a GraphDef, MetaGraphDef or SavedModel")
    add_reading_options(parser, own_schemas=False)


def read_model(arguments: argparse.Namespace) -> Message:
    """The model, in whichever format it is."""
    inputs = Inputs(arguments)
    model = inputs.message(inputs.document(arguments.model))
    with blaming(arguments.model):
        graphs_of(model)
    return model


def model_folder(name: str) -> Path | None:
    """The folder, if a SavedModel was named by that and not by its message alone."""
    return Path(name) if name != "-" and Path(name).is_dir() else None


def protect_model(arguments: argparse.Namespace) -> None:
    """Refuse an output that is the model, or one of the files of a SavedModel."""
    folder = model_folder(arguments.model)
    refuse_overwrite(
        arguments.output, arguments.model, *map(str, model_files(folder) if folder else ())
    )
