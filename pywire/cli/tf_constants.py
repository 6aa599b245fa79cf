"""`pywire tf constants`."""

from __future__ import annotations

import argparse

from pywire.cli.models import add_model_options, read_model
from pywire.cli.terminal import binary_output, note
from pywire.errors import printable
from pywire.schemas.tensorflow import GraphDef
from pywire.tensorflow.constants import write_constants


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("output", metavar="OUT.npz")


def run(arguments: argparse.Namespace) -> int:
    model = read_model(arguments)
    stored = seen = 0
    with binary_output(arguments.output) as file:
        for key, fault in write_constants(model, file, arguments.max_size):
            stored, seen = stored + (not fault), seen + 1
            if fault:
                note(f"cannot store {printable(key)}: {fault}")
    note(f"stored {stored} of {seen} constants")
    if not isinstance(model, GraphDef):
        note("variables are not constants: their values are in the checkpoint, which is not read")
    return 0
