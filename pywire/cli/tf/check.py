"""`pywire tf check`."""

from __future__ import annotations

import argparse
from collections import Counter
from typing import Any

from pywire.cli.terminal import paint
from pywire.cli.tf.models import add_model_options, read_model
from pywire.errors import PywireError, printable
from pywire.files.paths import model_folder, or_standard_input
from pywire.files.reading import load
from pywire.model.message import Message
from pywire.schemas.tensorflow import KernelList, OpList
from pywire.tensorflow.checks.model import check_model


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
    for part, needs in problems.needs.items():
        print(paint(printable(f"not checked: {part}{_advice(needs)}"), "aside"))
    counts = Counter(problem.kind for problem in problems)
    verdict = ", ".join(f"{n} {kind}{'s' * (n > 1)}" for kind, n in counts.items())
    print(paint(verdict or "no problems in what was checked", "heading"))
    return status


def _advice(needs: tuple[str, ...]) -> str:
    """How to give some arguments of `check_model` on the command line."""
    if "folder" in needs:
        return " (name the folder of a SavedModel)"
    return f" (pass {' and '.join(f'--{name}' for name in needs)})" if needs else ""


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
