"""`pywire tf summary`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import natural
from pywire.cli.models import add_model_options, read_model
from pywire.cli.terminal import paint
from pywire.tensorflow.overview import overview


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--rows", type=natural, default=20, metavar="N", help="most rows in a list (default: 20)"
    )


def run(arguments: argparse.Namespace) -> int:
    for line in overview(read_model(arguments), arguments.rows, paint):
        print(line)
    return 0
