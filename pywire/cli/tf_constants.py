"""`pywire tf constants`."""

from __future__ import annotations

import argparse

from pywire.cli.models import add_model_options, read_model
from pywire.cli.terminal import note
from pywire.files.paths import or_standard_output
from pywire.schemas.tensorflow import GraphDef
from pywire.tensorflow.graphs.model_folder import protect_model
from pywire.tensorflow.graphs.models import constant_of, nodes_of
from pywire.tensorflow.tensors.archives import check_archive_name, save_archive


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("output", metavar="OUT.npz", type=or_standard_output)


def run(arguments: argparse.Namespace) -> int:
    protect_model(arguments.model, arguments.output)
    check_archive_name(arguments.output)
    model = read_model(arguments)
    constants = [(body, node) for body, node in nodes_of(model) if node.op == "Const"]
    names = [body.prefix + node.name for body, node in constants]
    tensors = (constant_of(node) for _, node in constants)
    stored = save_archive(names, tensors, arguments.output, arguments.max_size, note)
    note(f"stored {stored} of {len(names)} constants")
    if not isinstance(model, GraphDef):
        note("variables are not constants: `pywire tf variables` reads them from the checkpoint")
    return 0
