"""`pywire tf nodes`: list the nodes of a model."""

from __future__ import annotations

import argparse

from pywire.cli.tf.models import add_model_options, read_model
from pywire.errors import printable
from pywire.tensorflow.graphs.models import nodes_of
from pywire.tensorflow.ops.compact_json import node_to_json
from pywire.tensorflow.ops.one_line import summarize_node


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON object for each node")


def run(arguments: argparse.Namespace) -> int:
    for body, node in nodes_of(read_model(arguments)):
        if arguments.json:
            print(node_to_json(node, function=body.prefix.removesuffix(":") or None))
        else:
            print(printable(f"{body.prefix} {summarize_node(node, brief=True)}".lstrip()))
    return 0
