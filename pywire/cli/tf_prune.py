"""`pywire tf prune`."""

from __future__ import annotations

import argparse

from pywire.cli.models import add_model_options, read_model
from pywire.cli.terminal import note
from pywire.files.errors import blaming
from pywire.files.paths import model_folder, name_of, or_standard_output
from pywire.model.message import Message
from pywire.tensorflow.graphs.model_folder import protect_model, refuse_second_model, write_model
from pywire.tensorflow.graphs.models import graphs_of
from pywire.tensorflow.graphs.pruning import prune
from pywire.tensorflow.graphs.signatures import signatures


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    add = parser.add_argument
    add(
        "output",
        metavar="OUT",
        type=or_standard_output,
        help="a file or, for the folder of a SavedModel, a new folder",
    )
    add("--outputs", nargs="+", required=True, metavar="NAME", help="the nodes or tensors to keep")


def run(arguments: argparse.Namespace) -> int:
    protect_model(arguments.model, arguments.output)
    refuse_second_model(arguments.model, arguments.output)
    model = read_model(arguments)
    nodes, ends = _node_count(model), _signature_ends(model)
    with blaming(name_of(arguments.model)):
        prune(model, arguments.outputs)
    write_model(model, model_folder(arguments.model), arguments.output)
    note(f"kept {_node_count(model):,} of {nodes:,} nodes")
    for signature, side, key in sorted(ends - _signature_ends(model)):
        note(f"the signature {signature!r} has lost its {side} {key!r}")
    return 0


def _node_count(model: Message) -> int:
    return sum(len(graph.main.nodes) for graph in graphs_of(model))


def _signature_ends(model: Message) -> set[tuple[str, str, str]]:
    return {
        (name, side, key)
        for name, signature in signatures(model).items()
        for side, keys in (("input", signature.inputs), ("output", signature.outputs))
        for key in keys
    }
