"""The MODEL argument that most `tf` commands share."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_input, add_reading_options, reading_options
from pywire.files.inputs import open_input
from pywire.files.reading import read_one
from pywire.model.message import Message
from pywire.tensorflow.graphs.models import graphs_of


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add MODEL, and the options for reading it."""
    add_input(parser, "a GraphDef, MetaGraphDef or SavedModel", "model")
    add_reading_options(parser, own_schemas=False)


def read_model(arguments: argparse.Namespace) -> Message:
    """Return the model that MODEL names, in whichever format the file has."""
    cls, options = reading_options(arguments)
    with open_input(arguments.model, options) as input:
        input.may_map = True  # Otherwise the weights would be in memory twice.
        model: Message = read_one(input, cls)
        graphs_of(model)  # This raises if the message is not a model.
    return model
