"""`pywire tf check`."""

from __future__ import annotations

import argparse
from collections import Counter
from typing import Any

from pywire.cli.inputs import Inputs, blaming
from pywire.cli.models import add_model_options, read_model
from pywire.cli.terminal import paint
from pywire.errors import printable
from pywire.files.detection import read_as
from pywire.model.message import Message
from pywire.schemas.tensorflow import KernelList, OpList
from pywire.tensorflow.checking import check_model


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--ops", required=True, metavar="OPLIST", help="the runtime's ops")
    parser.add_argument("--kernels", metavar="KERNELLIST", help="the runtime's kernels")
    parser.add_argument("--device", default="CPU", type=str.upper, help="default: CPU")


def run(arguments: argparse.Namespace) -> int:
    model = read_model(arguments)
    ops = _read(arguments, arguments.ops, OpList)
    kernels = _read(arguments, arguments.kernels, KernelList) if arguments.kernels else None
    problems = check_model(model, ops, kernels, arguments.device)
    arguments.status = status = 1 if problems else 0
    for kind, node, reason in problems:
        print(paint(f"{kind}:", "fault"), printable(f"{node}: {reason}"))
    counts = Counter(problem.kind for problem in problems)
    verdict = ", ".join(f"{n} {kind}{'s' * (n > 1)}" for kind, n in counts.items())
    unchecked = "" if kernels else " (kernels were not checked)"
    print(paint((verdict or "no problems") + unchecked, "heading"))
    return status


def _read(arguments: argparse.Namespace, name: str, cls: type[Message]) -> Any:
    inputs = Inputs(arguments)
    inputs.format = None  # `--from` is for the model.
    with blaming(name):
        return read_as(inputs.document(name), cls)
