"""`pywire tf prune`: keep only the nodes of a model that some outputs need."""

from __future__ import annotations

import argparse

from pywire.cli.terminal import note
from pywire.cli.tf.models import add_model_options, read_model
from pywire.files.paths import or_standard_output
from pywire.tensorflow.graphs.exporting import save_pruned


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    add = parser.add_argument
    add(
        "output",
        metavar="OUTPUT",
        type=or_standard_output,
        help="the file to write, or a new folder if MODEL is the folder of a SavedModel",
    )
    add("--outputs", nargs="+", required=True, metavar="NAME", help="the nodes or tensors to keep")


def run(arguments: argparse.Namespace) -> int:
    save_pruned(read_model(arguments), arguments.model, arguments.output, arguments.outputs, note)
    return 0
