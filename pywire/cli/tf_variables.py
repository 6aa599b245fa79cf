"""`pywire tf variables`."""

from __future__ import annotations

import argparse

from pywire.cli.options import natural
from pywire.cli.terminal import note
from pywire.files.paths import or_standard_output, refuse_overwrite
from pywire.tensorflow.checkpoints.reader import load_checkpoint
from pywire.tensorflow.checkpoints.variables import by_name
from pywire.tensorflow.graphs.model_folder import model_files
from pywire.tensorflow.tensors.archives import save_archive
from pywire.tensorflow.tensors.dtypes import python_name
from pywire.tensorflow.tensors.shapes import summarize_shape, to_shape
from pywire.tensorflow.text_tables import table_lines
from pywire.wire import MAX_SIZE


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a SavedModel, a training folder or a checkpoint")
    add(
        "output",
        metavar="OUT.npz",
        type=or_standard_output,
        nargs="?",
        help="default: list the variables",
    )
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
    refuse_overwrite(arguments.output, arguments.model, *files, *beside)
    limit = arguments.max_size
    if limit is None:
        limit = MAX_SIZE + sum(path.stat().st_size for path in files)
    stored = save_archive(names, map(variables.tensor, names), arguments.output, limit, note)
    note(f"stored {stored} of {len(names)} variables")
    return 0
