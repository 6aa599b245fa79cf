"""`pywire tf check`."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pywire.cli.models import add_model_options, read_model
from pywire.cli.terminal import paint
from pywire.errors import PywireError, printable
from pywire.files.paths import model_folder, or_standard_input
from pywire.files.reading import load
from pywire.model.message import Message
from pywire.schemas.tensorflow import KernelList, OpList
from pywire.tensorflow.checkpoints.variables import needs_checkpoint
from pywire.tensorflow.checks.known_ops import KnownOps
from pywire.tensorflow.checks.model import check_model
from pywire.tensorflow.graphs.models import Graph, graphs_of
from pywire.tensorflow.graphs.references import assets_of


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--ops", metavar="OPLIST", help="the runtime's ops (default: the model's own)"
    )
    parser.add_argument("--kernels", metavar="KERNELLIST", help="the runtime's kernels")
    parser.add_argument("--device", default="CPU", type=str.upper, help="default: CPU")


def run(arguments: argparse.Namespace) -> int:
    if arguments.kernels and not arguments.ops:
        raise PywireError("--kernels needs --ops, whose defaults decide which kernel suits a node")
    model = read_model(arguments)
    ops = _read(arguments, arguments.ops, OpList) if arguments.ops else None
    kernels = _read(arguments, arguments.kernels, KernelList) if arguments.kernels else None
    folder = model_folder(arguments.model)
    problems = check_model(model, ops, kernels, arguments.device, folder=folder)
    arguments.status = status = 1 if problems else 0
    for kind, node, reason in problems:
        print(paint(f"{kind}:", "fault"), printable(f"{node}: {reason}"))
    for part in _left_out(arguments, graphs_of(model)):
        print(paint(printable(f"not checked: {part}"), "aside"))
    counts = Counter(problem.kind for problem in problems)
    verdict = ", ".join(f"{n} {kind}{'s' * (n > 1)}" for kind, n in counts.items())
    print(paint(verdict or "no problems in what was checked", "heading"))
    return status


def _left_out(arguments: argparse.Namespace, graphs: list[Graph]) -> Iterator[str]:
    lists = [(graph, KnownOps(graph, None)) for graph in graphs if not arguments.ops]
    if any(not known.own for _, known in lists):
        yield "ops, their attrs, and the number and types of their inputs (pass --ops)"
    elif lists:
        yield "whether a runtime has the ops in the model's own op list (pass --ops)"
        used = {(n.op, k) for graph, k in lists for body in graph.bodies for n in body.nodes}
        if unlisted := sorted({op for op, known in used if op not in known.by_name}):
            yield f"the ops that this list lacks: {', '.join(unlisted)}"
    if not arguments.kernels:
        yield "kernels (pass --ops and --kernels)"
    if not model_folder(arguments.model) and any(
        needs_checkpoint(g) or assets_of(g.meta) for g in graphs
    ):
        yield "variables and assets (name the folder of a SavedModel)"
    yield "whether the shapes of a node's inputs suit each other"


def _read(arguments: argparse.Namespace, name: str, cls: type[Message]) -> Any:
    """`--from` and `--skip-bytes` are for the model alone."""
    return load(
        cls,
        or_standard_input(name),
        force=arguments.force,
        ignore_unknown=arguments.ignore_unknown,
        max_depth=arguments.max_depth,
        max_size=arguments.max_size,
    )
