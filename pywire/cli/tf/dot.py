"""`pywire tf dot`: draw the graph of a model for Graphviz."""

from __future__ import annotations

import argparse

from pywire.cli.options import natural
from pywire.cli.terminal import write_lines
from pywire.cli.tf.models import add_model_options, read_model
from pywire.tensorflow.graphs.dot import dot_lines


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--depth",
        type=natural,
        default=2,
        metavar="N",
        help="collapse name scopes below N levels; 0 collapses none (default: 2)",
    )
    parser.add_argument("--signature", metavar="NAME", help="draw only this signature's nodes")


def run(arguments: argparse.Namespace) -> int:
    write_lines(dot_lines(read_model(arguments), arguments.depth, arguments.signature))
    return 0
