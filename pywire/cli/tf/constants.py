"""`pywire tf constants`: save the constants of a model as a `.npz` file."""

from __future__ import annotations

import argparse

from pywire.cli.terminal import note
from pywire.cli.tf.models import add_model_options, read_model
from pywire.files.paths import or_standard_output
from pywire.tensorflow.graphs.exporting import save_constants


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "output", metavar="OUTPUT", type=or_standard_output, help="the .npz file to write"
    )


def run(arguments: argparse.Namespace) -> int:
    model = read_model(arguments)
    save_constants(model, arguments.model, arguments.output, arguments.max_size, note)
    return 0
