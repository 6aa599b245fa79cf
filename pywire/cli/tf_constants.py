"""`pywire tf constants`."""

from __future__ import annotations

import argparse

from pywire.cli.archives import save_tensors
from pywire.cli.models import add_model_options, protect_model, read_model
from pywire.cli.terminal import note
from pywire.schemas.tensorflow import GraphDef
from pywire.tensorflow.graphs.models import constant_of, nodes_of


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("output", metavar="OUT.npz")


def run(arguments: argparse.Namespace) -> int:
    protect_model(arguments)
    model = read_model(arguments)
    constants = [(body, node) for body, node in nodes_of(model) if node.op == "Const"]
    names = [body.prefix + node.name for body, node in constants]
    tensors = (constant_of(node) for _, node in constants)
    save_tensors("constants", names, tensors, arguments.output, arguments.max_size)
    if not isinstance(model, GraphDef):
        note("variables are not constants: `pywire tf variables` reads them from the checkpoint")
    return 0
