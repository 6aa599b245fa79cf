"""`pywire tf dot`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import natural
from pywire.cli.models import add_model_options, read_model
from pywire.cli.terminal import write_output
from pywire.tensorflow.graphs.dot import dot_lines


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--depth",
        type=natural,
        default=2,
        metavar="N",
        help="collapse name scopes below N levels; 0 for none (default: 2)",
    )
    parser.add_argument("--signature", metavar="NAME", help="draw only what this one computes")


def run(arguments: argparse.Namespace) -> int:
    lines = dot_lines(read_model(arguments), arguments.depth, arguments.signature)
    write_output((f"{line}\n".encode() for line in lines), "-", binary=False)
    return 0
