"""`pywire tf check`: tell whether a runtime with given ops and kernels will load a model."""

from __future__ import annotations

import argparse
from collections import Counter
from typing import Any

from pywire.cli.terminal import paint
from pywire.cli.tf.models import add_model_options, read_model
from pywire.errors import PywireError, counted, printable
from pywire.files.paths import model_folder, or_standard_input
from pywire.files.reading import load
from pywire.model.message import Message
from pywire.schemas.tensorflow import KernelList, OpList
from pywire.tensorflow.checks.model import check_model


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    add = parser.add_argument
    add("--ops", metavar="OPLIST", help="a file of the runtime's ops (default: the model's own)")
    add("--kernels", metavar="KERNELLIST", help="a file of the runtime's kernels")
    add("--device", default="CPU", type=str.upper, help="the device to run on (default: CPU)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.kernels and not arguments.ops:
        raise PywireError(
            "--kernels needs --ops too, since a node's kernel depends on the defaults of its op"
        )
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
    verdict = ", ".join(counted(count, kind) for kind, count in counts.items())
    print(paint(verdict or "no problems in what was checked", "heading"))
    return status


def _advice(needs: tuple[str, ...]) -> str:
    """Return a hint on how to supply `needs`, which are arguments that `check_model` lacked."""
    if "folder" in needs:
        return " (name the folder of a SavedModel)"
    flags = " and ".join(f"--{name}" for name in needs)
    return f" (pass {flags})" if flags else ""


def _read(arguments: argparse.Namespace, name: str, cls: type[Message]) -> Any:
    """Load the file of `--ops` or `--kernels`. `--from` and `--skip-bytes` do not apply."""
    return load(
        cls,
        or_standard_input(name),
        force=arguments.force,
        ignore_unknown=arguments.ignore_unknown,
        max_depth=arguments.max_depth,
        max_size=arguments.max_size,
    )
