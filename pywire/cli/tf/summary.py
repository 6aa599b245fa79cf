"""`pywire tf summary`: show the inputs, outputs, signatures, op counts and sizes of a model."""

from __future__ import annotations

import argparse
import json

from pywire.cli.options import natural
from pywire.cli.terminal import paint
from pywire.cli.tf.models import add_model_options, read_model
from pywire.files.paths import model_folder
from pywire.tensorflow.graphs.overview import overview
from pywire.tensorflow.graphs.overview_text import overview_lines


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON, in full")
    parser.add_argument(
        "--rows",
        type=natural,
        default=20,
        metavar="N",
        help="the most rows in a list; 0 for no limit (default: 20)",
    )


def run(arguments: argparse.Namespace) -> int:
    graphs = overview(read_model(arguments), model_folder(arguments.model))
    if arguments.json:
        print(json.dumps({**graphs[0], "other_graphs": graphs[1:]}, indent=2))
    else:
        texts = ("\n".join(overview_lines(facts, arguments.rows, paint)) for facts in graphs)
        print(*texts, sep="\n\n")
    return 0
