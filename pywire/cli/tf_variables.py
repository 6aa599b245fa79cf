"""`pywire tf variables`."""

from __future__ import annotations

import argparse

from pywire.cli.archives import save_tensors
from pywire.cli.inputs import natural
from pywire.cli.terminal import refuse_overwrite
from pywire.tensorflow.checkpoints.reader import load_checkpoint
from pywire.tensorflow.checkpoints.variables import by_name
from pywire.tensorflow.graphs.model_folder import model_files
from pywire.tensorflow.tensors.dtypes import python_name
from pywire.tensorflow.tensors.shapes import summarize_shape, to_shape
from pywire.tensorflow.text_tables import table_lines
from pywire.wire import MAX_SIZE


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a SavedModel, a training folder or a checkpoint")
    add("output", metavar="OUT.npz", nargs="?", help="default: list the variables")
    add(
        "--max-size",
        type=natural,
        metavar="BYTES",
        help="most bytes to write (default: 2 GiB more than the checkpoint holds)",
    )


def run(arguments: argparse.Namespace) -> int:
    variables = by_name(load_checkpoint(arguments.model))
    names = sorted(variables)
    if arguments.output is None:
        rows = (
            (
                name,
                python_name(variables.dtype(name)),
                summarize_shape(to_shape(variables.shape(name))),
            )
            for name in names
        )
        for line in table_lines(rows):
            print(line)
        return 0
    files = [path for path in variables.files() if path.exists()]
    folder = variables.index.parent
    beside = [folder / "checkpoint", *model_files(folder.parent)]
    refuse_overwrite(arguments.output, arguments.model, *map(str, files + beside))
    limit = arguments.max_size
    if limit is None:
        limit = MAX_SIZE + sum(path.stat().st_size for path in files)
    save_tensors("variables", names, map(variables.tensor, names), arguments.output, limit)
    return 0
