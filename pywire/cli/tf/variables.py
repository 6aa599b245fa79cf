"""`pywire tf variables`: list the variables of a model, or save them as a `.npz` file."""

from __future__ import annotations

import argparse

from pywire.cli.options import natural
from pywire.cli.terminal import note
from pywire.files.paths import or_standard_output
from pywire.tensorflow.checkpoints.exporting import save_variables, variable_lines


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a SavedModel, a training folder or a checkpoint")
    add(
        "output",
        metavar="OUTPUT",
        type=or_standard_output,
        nargs="?",
        help="the .npz file to write (default: only list the variables)",
    )
    add(
        "--max-size",
        type=natural,
        metavar="BYTES",
        help="the most bytes to write (default: 2 GiB more than the checkpoint holds)",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.output is None:
        for line in variable_lines(arguments.model):
            print(line)
    else:
        save_variables(arguments.model, arguments.output, arguments.max_size, note)
    return 0
