"""The MODEL argument that all `tf` commands share."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import Inputs, add_reading_options, blaming
from pywire.model.message import Message
from pywire.tensorflow.models import graphs_of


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
